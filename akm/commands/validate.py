from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.results import Findings
from akm.changes.transaction import Receipt
from akm.display import counted, finding_lines, tally
from akm.errors import AkmError, RefusedError
from akm.findings import failed
from akm.parameters import ANYONE, SHELL, USER, Parameter
from akm.validation.validate import mend, validate


@dataclass(frozen=True)
class Validate(Operation):
    """Check the schema, the links, the index and for secrets.

    akm validate
    akm validate --fix --dry-run
    akm validate --accept link-broken:20-knowledge/ --reason "notes still to write"
    """

    fix: Annotated[bool, Parameter(SHELL, "Repair what has one right answer.")] = False
    split_index: Annotated[bool, Parameter(USER, "Give large folders an index of their own.")] = (
        False
    )
    accept: Annotated[
        str | None, Parameter(USER, "Stop reporting these findings.", "CODE[:PATH]")
    ] = None
    reason: Annotated[str | None, Parameter(USER, "Why they are accepted.")] = None
    strict: Annotated[bool, Parameter(SHELL, "Exit with status 1 on warnings too.")] = False

    callers = ANYONE
    writers = SHELL
    result = Findings
    result_with = {"fix": (Findings, Receipt)}

    def run(self, caller: Caller) -> Reply:
        if bool(self.accept) != bool(self.reason):
            raise AkmError("usage", "--accept and --reason go together. See `akm validate --help`.")
        vault, receipt, lines = caller.vault, None, []
        if self.fix and vault.listener.in_group:
            raise RefusedError(
                "user-only", "A group chat cannot change the vault. Leave out --fix."
            )
        if self.fix or self.split_index or self.accept:
            accepting = (self.accept, self.reason) if self.accept and self.reason else None
            receipt = mend(
                vault, caller.consent, fix=self.fix, split=self.split_index, accepting=accepting
            )
            lines = [] if receipt.dry_run else [f"Changed {counted(len(receipt.changed), 'file')}."]
        findings = validate(vault)
        text = [*finding_lines(findings), *lines, tally(findings)]
        return Reply(text, Findings(findings), receipt, failed(findings, strict=self.strict))


COMMAND = Validate
