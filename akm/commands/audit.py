from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.transaction import Consent, Receipt
from akm.config import tilde
from akm.display import finding_lines, instance_label, style, table, tally
from akm.drift.audit import Audit, RuntimeHealth, audit
from akm.findings import COLUMNS, Column, failed
from akm.parameters import USER, Parameter

_HEADINGS: dict[Column, str] = {
    "root": "Right vault",
    "loads": "Loads",
    "one_body": "No copies",
    "pointers": "Links work",
    "budget": "Fits",
    "proven": "Tested",
}
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@dataclass(frozen=True)
class RunAudit(Operation):
    """Check that every runtime still follows the vault.

    akm audit
    akm audit --fix --dry-run
    """

    fix: Annotated[
        bool, Parameter(USER, "Restore blocks, repoint links, replace exact copies.")
    ] = False
    record: Annotated[
        bool, Parameter(USER, "Keep changed findings, and open Learn Back for errors.")
    ] = False
    strict: Annotated[bool, Parameter(USER, "Exit with status 1 on warnings too.")] = False
    scheduled: Annotated[
        bool, Parameter(USER, "As the scheduler runs it: with a heartbeat and its extras.")
    ] = False

    writers = USER
    result = Audit

    def run(self, caller: Caller) -> Reply:
        if self.scheduled and not caller.dry_run:
            from akm.learnback.nightly import scheduled_run
            from akm.reflection.background import daily

            result, receipt = scheduled_run(caller.config, caller.vault_folder, daily)
            return self._reply(result, receipt)
        vault = caller.whole_vault
        change = None
        if self.fix:
            from akm.drift.mend import mend
            from akm.learnback.closing import AUDIT, close_mended

            change = mend(vault, caller.consent)
            for closed in close_mended(vault, AUDIT, Consent(caller.dry_run)):
                caller.terminal.say(f"Closed {closed.path}")
        result = audit(vault)
        if self.record:
            from akm.learnback.nightly import announce
            from akm.learnback.recording import record_audit

            new, recorded = record_audit(vault, result.findings, caller.consent)
            if not change or not change.changed:
                change = recorded
            if caller.terminal.interactive or caller.dry_run:
                new = []
            announce(caller.config, new)
        return self._reply(result, change)

    def _reply(self, result: Audit, receipt: Receipt | None) -> Reply:
        """Builds the reply to an audit: the table of runtimes, the findings and their tally."""
        lines = [
            *_runtime_table(result.runtimes),
            *finding_lines(result.findings),
            tally(result.findings),
        ]
        return Reply(lines, result, receipt, failed=failed(result.findings, strict=self.strict))


def _runtime_table(rows: list[RuntimeHealth]) -> Iterator[str]:
    """Yields a table of each runtime's checks in colour, or nothing if there are no runtimes."""
    if not rows:
        return
    cells = []
    for row in rows:
        name = instance_label(row.runtime, row.instance)
        if row.project_dir:
            name += f" in {tilde(row.project_dir)}"
        states = [row.checks[column] for column in COLUMNS]
        cells.append([name, *(style(state, fg=_COLOURS.get(state)) for state in states)])
    yield from table(["Runtime", *(_HEADINGS[column] for column in COLUMNS)], cells)
    yield ""


COMMAND = RunAudit
