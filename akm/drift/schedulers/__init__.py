"""The systems' own schedulers, one file each, behind one protocol."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from akm.errors import AkmError
from akm.process import run

HOUR, MINUTE = 9, 17


@dataclass(frozen=True)
class Job:
    argv: list[str]
    env: dict[str, str]
    vault: Path | None = None


class Scheduler(Protocol):
    def files(self, job: Job) -> dict[Path, bytes]:
        """Those that define the job. akm writes and removes them."""

    def activate(self, job: Job) -> None:
        """Register the job and, where the scheduler can, start a first run."""

    def deactivate(self) -> None: ...

    def is_active(self) -> bool: ...


def preferred() -> str:
    """One that catches up after sleep, where there is one."""
    if sys.platform in ("darwin", "win32"):
        return "launchd" if sys.platform == "darwin" else "schtasks"
    if run(["systemctl", "--user", "show-environment"], timeout=10).ok:
        return "systemd"
    if shutil.which("crontab"):
        return "cron"
    raise AkmError("no-scheduler", "There is no systemd user session and no crontab. Install cron.")


def must(*argv: str, stdin: bytes = b"") -> None:
    ran = run(argv, timeout=120, stdin=stdin)
    if not ran.ok:
        raise AkmError(
            "scheduler-failed",
            f"`{' '.join(argv)}` failed: {ran.complaint}. Mend that, or try --with.",
        )
