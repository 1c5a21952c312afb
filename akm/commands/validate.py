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
        vault = caller.vault
        if self.fix and vault.listener.in_group:
            raise RefusedError(
                "user-only", "A group chat cannot change the vault. Leave out --fix."
            )
        accepting = None
        if self.accept and self.reason:
            accepting = (self.accept, self.reason)
        receipt = None
        if self.fix or self.split_index or accepting:
            receipt = mend(
                vault, caller.consent, fix=self.fix, split=self.split_index, accepting=accepting
            )
        findings = validate(vault)
        lines = list(finding_lines(findings))
        if receipt and not receipt.dry_run:
            lines.append(f"Changed {counted(len(receipt.changed), 'file')}.")
        lines.append(tally(findings))
        return Reply(lines, Findings(findings), receipt, failed(findings, strict=self.strict))


COMMAND = Validate
