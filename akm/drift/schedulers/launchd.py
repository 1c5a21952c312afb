"""A launchd agent, which runs a missed job when the Mac wakes."""

import os
import plistlib
import time
from pathlib import Path

from akm.drift.heartbeat import log_file
from akm.drift.schedulers import HOUR, MINUTE, Job, run_or_fail
from akm.process import run

_LABEL = "akm.audit"
_PAUSES = (0.2, 0.5, 1, 2)  # seconds between tries, since `bootout` returns before the job is gone


def files(job: Job) -> dict[Path, bytes]:
    """Returns the plist that runs the job daily, by the path that it belongs at."""
    agent = {
        "Label": _LABEL,
        "ProgramArguments": job.argv,
        "EnvironmentVariables": job.env,
        "StartCalendarInterval": {"Hour": HOUR, "Minute": MINUTE},
        "StandardErrorPath": str(log_file()),
    }
    return {_file(): plistlib.dumps(agent)}


def activate(job: Job) -> None:
    """Loads the agent into launchd afresh, retrying if that fails, and runs it once now."""
    deactivate()
    bootstrap = ("launchctl", "bootstrap", _domain(), str(_file()))
    for pause in _PAUSES:
        if run(bootstrap, timeout=120).ok:
            break
        time.sleep(pause)
    else:
        run_or_fail(*bootstrap)
    run_or_fail("launchctl", "kickstart", f"{_domain()}/{_LABEL}")


def deactivate() -> None:
    """Unloads akm's agent from launchd, and ignores a failure."""
    run(["launchctl", "bootout", f"{_domain()}/{_LABEL}"], timeout=30)


def is_active() -> bool:
    """Tells whether launchd has akm's agent loaded."""
    return run(["launchctl", "print", f"{_domain()}/{_LABEL}"], timeout=30).ok


def _file() -> Path:
    """Returns the path of the agent's plist in `~/Library/LaunchAgents`."""
    return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def _domain() -> str:
    """Names the user's login session, as launchctl wants it."""
    return f"gui/{os.getuid()}"
