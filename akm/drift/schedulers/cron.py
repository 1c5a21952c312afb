"""One marked line in the user's crontab. cron skips a run that falls while the machine sleeps."""

import os
import shlex
from pathlib import Path

from akm.changes.backups import back_up
from akm.drift.heartbeat import now
from akm.drift.schedulers import HOUR, MINUTE, Job, must
from akm.errors import AkmError
from akm.process import run

_MARK = b" # akm daily audit"


def files(job: Job) -> dict[Path, bytes]:
    return {}


def line(job: Job) -> str:
    # cron turns a bare % into a line break, and keeps the backslash of one that is in quotes.
    words = ["env", *(f"{name}={value}" for name, value in job.env.items()), *job.argv]
    command = " ".join("\\%".join(map(shlex.quote, word.split("%"))) for word in words)
    return f"{MINUTE} {HOUR} * * * {command} >/dev/null 2>&1{_MARK.decode()}"


def activate(job: Job) -> None:
    _replace([os.fsencode(line(job)) + b"\n"])


def deactivate() -> None:
    _replace([])


def is_active() -> bool:
    return bool(current_line())


def current_line() -> str:
    return next((os.fsdecode(each) for each in _current().splitlines() if _MARK in each), "")


def _replace(ours: list[bytes]) -> None:
    current = _current()
    others = [
        each for each in current.splitlines(keepends=True) if not each.rstrip().endswith(_MARK)
    ]
    if others and not others[-1].endswith(b"\n"):
        others.append(b"\n")
    if (wanted := b"".join(others + ours)) != current:
        back_up(Path("crontab"), current, now().replace(":", ""))
        must("crontab", "-", stdin=wanted)


def _current() -> bytes:
    """Only "no crontab" means empty: after any other failure, writing would wipe the user's jobs."""
    ran = run(["crontab", "-l"], timeout=30, env={**os.environ, "LC_ALL": "C"})
    if not ran.ok and "no crontab for" not in ran.stderr:
        message = (
            f"`crontab -l` failed: {ran.complaint}. Nothing was written; mend that, or try --with."
        )
        raise AkmError("scheduler-failed", message)
    return ran.stdout if ran.ok else b""
