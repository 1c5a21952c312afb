"""A launchd agent, which runs a missed job when the Mac wakes."""

import os
import plistlib
from pathlib import Path

from akm.drift.schedulers import HOUR, MINUTE, Job, must
from akm.process import run

_LABEL = "akm.audit"


def files(job: Job) -> dict[Path, bytes]:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": job.argv,
        "EnvironmentVariables": job.env,
        "StartCalendarInterval": {"Hour": HOUR, "Minute": MINUTE},
    }
    return {_file(): plistlib.dumps(agent)}


def activate(job: Job) -> None:
    deactivate()
    must("launchctl", "bootstrap", _domain(), str(_file()))
    must("launchctl", "kickstart", f"{_domain()}/{_LABEL}")


def deactivate() -> None:
    run(["launchctl", "bootout", f"{_domain()}/{_LABEL}"], timeout=30)


def is_active() -> bool:
    return run(["launchctl", "print", f"{_domain()}/{_LABEL}"], timeout=30).ok


def _file() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def _domain() -> str:
    return f"gui/{os.getuid()}"
