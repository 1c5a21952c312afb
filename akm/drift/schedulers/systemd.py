"""A systemd user timer. `Persistent` makes up for a run that was missed."""

import re
from pathlib import Path

from akm.config import env_path
from akm.drift.schedulers import HOUR, MINUTE, Job, run_or_fail
from akm.process import run

_UNIT = "akm-audit"
_CONTROL = ("systemctl", "--user")


def files(job: Job) -> dict[Path, bytes]:
    """Returns the service and the timer that run the job daily, by their paths."""
    folder = (env_path("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    description = "[Unit]\nDescription=Daily akm audit\n\n"
    service = [
        f"{description}[Service]\nType=oneshot",
        "SuccessExitStatus=1",  # findings are a result, not a fault of the job
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.env.items()),
        f"ExecStart={_command_line(job.argv)}\n",
    ]
    timer = (
        f"{description}[Timer]\nOnCalendar=*-*-* {HOUR:02}:{MINUTE:02}:00\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n"
    )
    return {
        folder / f"{_UNIT}.service": "\n".join(service).encode(),
        folder / f"{_UNIT}.timer": timer.encode(),
    }


def activate(job: Job) -> None:
    """Reloads systemd's units, enables the timer, and starts the job once now."""
    run_or_fail(*_CONTROL, "daemon-reload")
    run_or_fail(*_CONTROL, "enable", "--now", f"{_UNIT}.timer")
    run_or_fail(*_CONTROL, "start", "--no-block", f"{_UNIT}.service")


def deactivate() -> None:
    """Stops and disables akm's timer, and ignores a failure."""
    run([*_CONTROL, "disable", "--now", f"{_UNIT}.timer"], timeout=30)


def is_active() -> bool:
    """Tells whether systemd reports akm's timer as active."""
    return run([*_CONTROL, "is-active", "--quiet", f"{_UNIT}.timer"], timeout=30).ok


def _command_line(argv: list[str]) -> str:
    """Spells a command for `ExecStart`.

    systemd refuses a program with a quote or a backslash in its path, and expands `$`.
    """
    if re.search(r"""['"\\$]""", argv[0]):
        argv = ["/usr/bin/env", *argv]
    return " ".join(_quoted(word).replace("$", "$$") for word in argv)


def _quoted(word: str) -> str:
    """Quotes a word for a unit file, where `%` starts a specifier."""
    return '"' + re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%") + '"'
