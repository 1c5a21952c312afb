from dataclasses import dataclass
from typing import Annotated, Literal

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.transaction import Receipt
from akm.learnback.claims import COLUMNS
from akm.learnback.verify import Judgement, Verified, verify
from akm.parameters import ANYONE, Parameter

Verdict = Literal["pass", "pass_with_note", "hold", "fail", "not_tested"]


@dataclass(frozen=True)
class Verify(Operation):
    """Record a verdict on a note. A pass makes it reviewed.

    akm verify release --verdict pass --evidence "Expected v2 on the health page; saw v2."
    akm verify tax-filing --tier 3 --verdict hold --evidence "The rates are still to be checked."
    """

    note: Annotated[str, Parameter(ANYONE, "A path or a stem.", form="argument")]
    verdict: Annotated[Verdict, Parameter(ANYONE, "What the check showed.")]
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
    result = (Verified, Receipt)

    def run(self, caller: Caller) -> Reply:
        agent = ""
        if not caller.identity.is_person:
            agent = caller.identity.runtime or "agent"
        judgement = Judgement(self.verdict, self.evidence, agent, self.tier, self.claims)
        verified, receipt = verify(caller.vault, self.note, judgement, caller.consent)
        lines = [f"Recorded in {verified.path}"]
        lines.append(f"  {verified.note} is {verified.trust or 'as it was'}")
        if agent and self.verdict.startswith("pass"):
            lines.append("  The pass is marked as an agent's. Only the user makes a skill of it.")
        if verified.ledger:
            lines.append(f"  Its claims are in {verified.ledger}")
        if verified.failure:
            lines.append(
                f"  The failure is recorded, and stays open until it is mended: {verified.failure}"
            )
        return Reply(lines, verified, receipt)


COMMAND = Verify
