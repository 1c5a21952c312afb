"""A systemd user timer. `Persistent` makes up for a run that was missed."""

import re
from pathlib import Path

from akm.config import env_path
from akm.drift.schedulers import HOUR, MINUTE, Job, must
from akm.process import run

_UNIT = "akm-audit"
_CONTROL = ("systemctl", "--user")


def files(job: Job) -> dict[Path, bytes]:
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
    must(*_CONTROL, "daemon-reload")
    must(*_CONTROL, "enable", "--now", f"{_UNIT}.timer")
    must(*_CONTROL, "start", "--no-block", f"{_UNIT}.service")


def deactivate() -> None:
    run([*_CONTROL, "disable", "--now", f"{_UNIT}.timer"], timeout=30)


def is_active() -> bool:
    return run([*_CONTROL, "is-active", "--quiet", f"{_UNIT}.timer"], timeout=30).ok


def _command_line(argv: list[str]) -> str:
    """systemd refuses a program with a quote or a backslash in its path, and expands `$`."""
    first = ["/usr/bin/env"] if re.search(r"""['"\\$]""", argv[0]) else []
    return " ".join(_quoted(word).replace("$", "$$") for word in (*first, *argv))


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%") + '"'
