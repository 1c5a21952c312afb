from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.transaction import Receipt
from akm.display import (
    counted,
    finding_lines,
)
from akm.findings import failed
from akm.parameters import USER, Parameter
from akm.sync.sync import Synced, sync

_REMOVED_SHOWN = 10


@dataclass(frozen=True)
class Sync(Operation):
    """Share the vault between machines, through git.

    akm sync --remote git@example.com:me/vault.git
    akm sync
    """

    remote: Annotated[
        str | None, Parameter(USER, "A private git repository. It is remembered.", "URL")
    ] = None

    writers = USER
    result = (Synced, Receipt)

    def run(self, caller: Caller) -> Reply:
        vault = caller.whole_vault
        synced, receipt = sync(vault, self.remote, caller.consent)
        lines = list(finding_lines(synced.findings))
        removed = [path for path in receipt.changed if not (vault.root / path).exists()]
        if removed and not receipt.dry_run:
            paths = ", ".join(removed[:_REMOVED_SHOWN])
            lines.append(f"Removed or moved on another machine: {paths}")
        pushed = "nothing was pushed"
        if synced.pushed:
            pushed = "yours were pushed"
        files = counted(len(receipt.changed), "file")
        lines.append(f"{synced.remote}: {files} came in, and {pushed}.")
        return Reply(lines, synced, receipt, failed=failed(synced.findings))


COMMAND = Sync
