"""`akm status`: the health of vault and runtimes, on one screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from akm.config import Config
from akm.drift.audit import RuntimeHealth, audit
from akm.drift.heartbeat import last_run
from akm.errors import AkmError
from akm.findings import Finding
from akm.validation.accepted import since_init
from akm.vault.layers import INBOX, is_live
from akm.vault.listing import scan
from akm.vault.opening import locate, open_vault


@dataclass(frozen=True)
class Status:
    """`findings` leaves out those from before `akm init`."""

    vault: str
    notes: int
    inbox: int
    open_failures: int
    runtimes: list[RuntimeHealth]
    last_run: dict[str, Any] | None
    findings: list[Finding]


def status(config: Config, given: Path | None) -> Status:
    root = locate(config, given)
    try:
        vault = open_vault(config, root)
    except AkmError as error:
        return Status(
            str(root),
            0,
            0,
            0,
            [],
            last_run(),
            [Finding(error.code, "error", None, None, error.message)],
        )
    result, notes, run = audit(vault), scan(vault.root).notes, last_run()
    return Status(
        str(root),
        notes=sum(map(is_live, notes)),
        inbox=sum(path.startswith(INBOX) for path in notes),
        open_failures=sum(finding.code == "learn-back-open" for finding in result.findings),
        runtimes=result.runtimes,
        last_run=run if run and run.get("vault", str(root)) == str(root) else None,
        findings=since_init(vault, result.findings),
    )
