from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.results import Findings
from akm.display import finding_lines, tally
from akm.findings import failed, in_order
from akm.parameters import EXISTING_PATH, USER, Parameter

_KINDS = ("task-contract", "routing-ledger", "instructions", "prompt-assets", "evidence", "okf")


@dataclass(frozen=True)
class Check(Operation):
    """Check a contract, ledger, manifest, evidence file or bundle.

    akm check task-contract contract.json
    akm check okf ~/bundle
    """

    kind: Annotated[str, Parameter(USER, "What the file is.", form="argument", choices=_KINDS)]
    file: Annotated[
        Path,
        Parameter(USER, "The file, or a bundle's folder.", form="argument", path=EXISTING_PATH),
    ]

    result = Findings

    def run(self, caller: Caller) -> Reply:
        from akm.public_format.check import check  # its libraries are slow to import

        findings = in_order(check(self.kind, self.file))
        lines = [*finding_lines(findings), tally(findings)]
        return Reply(lines, Findings(findings), failed=failed(findings))


COMMAND = Check
