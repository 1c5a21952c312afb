"""The systems' own schedulers, one file each, behind one protocol."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from akm.errors import AkmError
from akm.process import run

# The time of day at which the job runs.
HOUR = 9
MINUTE = 17


@dataclass(frozen=True)
class Job:
    """The daily command with its variables. `vault` is None for the default one."""

    argv: list[str]
    env: dict[str, str]
    vault: Path | None = None


class Scheduler(Protocol):
    """What each module of this package offers."""

    def files(self, job: Job) -> dict[Path, bytes]:
        """Returns the files that define the job. akm writes and removes them."""

    def activate(self, job: Job) -> None:
        """Registers the job and, where the scheduler can, starts a first run."""

    def deactivate(self) -> None:
        """Unregisters the job, if it is there."""

    def is_active(self) -> bool:
        """Tells whether the scheduler has the job."""


def preferred() -> str:
    """Names the best scheduler at hand, which is one that makes up for a run missed in sleep."""
    if sys.platform == "darwin":
        return "launchd"
    if sys.platform == "win32":
        return "schtasks"
    if run(["systemctl", "--user", "show-environment"], timeout=10).ok:
        return "systemd"
    if shutil.which("crontab"):
        return "cron"
    raise AkmError("no-scheduler", "There is no systemd user session and no crontab. Install cron.")


def run_or_fail(*argv: str, stdin: bytes = b"") -> None:
    """Runs a scheduler's command, and raises an error with its complaint if it fails."""
    ran = run(argv, timeout=120, stdin=stdin)
    if not ran.ok:
        raise AkmError(
            "scheduler-failed",
            f"`{' '.join(argv)}` failed: {ran.complaint}. Mend that, or try --with.",
        )
