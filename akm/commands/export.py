from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.transaction import Receipt
from akm.display import (
    counted,
    finding_lines,
)
from akm.exporting.okf import VERSIONS, Exported, export
from akm.findings import failed
from akm.parameters import FOLDER, USER, Parameter


@dataclass(frozen=True)
class Export(Operation):
    """Write an Open Knowledge Format bundle.

    akm export --okf ~/bundle
    """

    okf: Annotated[Path, Parameter(USER, "Where the bundle goes.", "DIR", path=FOLDER)]
    personal: Annotated[
        bool, Parameter(USER, "With 30-context/users/, and what is kept to an instance.")
    ] = False
    okf_version: Annotated[str, Parameter(USER, "The version of the format.", choices=VERSIONS)] = (
        VERSIONS[0]
    )

    writers = USER
    result = (Exported, Receipt)

    def run(self, caller: Caller) -> Reply:
        exported, receipt = export(
            caller.vault, self.okf, caller.consent, personal=self.personal, version=self.okf_version
        )
        lines = list(finding_lines(exported.findings))
        if failed(exported.findings):
            lines.append("Notes with a secret were left out.")
        lines.append(f"{counted(exported.notes, 'note').capitalize()} in {exported.folder}")
        return Reply(lines, exported, receipt, failed=failed(exported.findings))


COMMAND = Export
