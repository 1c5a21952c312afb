from dataclasses import dataclass
from typing import Annotated, Literal

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.learnback.claims import COLUMNS
from akm.learnback.verify import Judgement, verify
from akm.parameters import ANYONE, Parameter

Verdict = Literal["pass", "pass_with_note", "hold", "fail", "not_tested"]


@dataclass(frozen=True)
class Verify(Operation):
    """Record a verdict on a note. A pass makes it reviewed.

    akm verify release --verdict pass --evidence "Expected v2 on the health page; saw v2."
    akm verify tax-filing --tier 3 --verdict hold --evidence "The rates are still to be checked."
    """

    note: Annotated[str, Parameter(ANYONE, "A path or a stem.", form="argument")]
    verdict: Annotated[Verdict, Parameter(ANYONE)]
    evidence: Annotated[str, Parameter(ANYONE, "For a procedure: expected against actual.", "TEXT")]
    tier: Annotated[
        int | None,
        Parameter(ANYONE, "By VERIFICATION.md. 3 keeps a claim ledger.", "N", bounds=(0, 3)),
    ] = None
    claims: Annotated[
        str | None, Parameter(ANYONE, f"For tier 3, a line for each: {COLUMNS}.", "TEXT")
    ] = None

    callers = ANYONE
    writers = ANYONE

    def run(self, caller: Caller) -> Reply:
        by = "" if caller.identity.is_person else caller.identity.runtime or "agent"
        judgement = Judgement(self.verdict, self.evidence, by, self.tier, self.claims)
        result, receipt = verify(caller.vault, self.note, judgement, caller.consent)
        lines = [f"Recorded in {result.path}", f"  {result.note} is {result.trust or 'as it was'}"]
        if by and self.verdict.startswith("pass"):
            lines.append("  The pass is marked as an agent's. Only the user makes a skill of it.")
        lines += [f"  Its claims are in {result.ledger}"] if result.ledger else []
        lines += [f"  Learn Back is open: {result.failure}"] if result.failure else []
        return Reply(lines, (result,), receipt)


COMMAND = Verify
