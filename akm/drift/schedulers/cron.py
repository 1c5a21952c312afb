"""One marked line in the user's crontab. cron skips a run that falls while the machine sleeps."""

import os
import shlex
from pathlib import Path

from akm.changes.backups import back_up
from akm.drift.heartbeat import now
from akm.drift.schedulers import HOUR, MINUTE, Job, run_or_fail
from akm.errors import AkmError
from akm.process import run

_MARK = b" # akm daily audit"


def files(job: Job) -> dict[Path, bytes]:
    """Returns no files, because cron keeps the job in the crontab."""
    return {}


def line(job: Job) -> str:
    """Spells the job as a line of a crontab."""
    words = ["env", *(f"{name}={value}" for name, value in job.env.items()), *job.argv]
    command = " ".join(_quoted(word) for word in words)
    return f"{MINUTE} {HOUR} * * * {command} >/dev/null 2>&1{_MARK.decode()}"


def _quoted(word: str) -> str:
    """Quotes a word for cron's shell.

    cron turns a bare % into a line break, and keeps the backslash of one that is in quotes.
    """
    return "\\%".join(shlex.quote(piece) for piece in word.split("%"))


def activate(job: Job) -> None:
    """Puts the job's line into the user's crontab, in place of any earlier line of akm's."""
    _replace([os.fsencode(line(job)) + b"\n"])


def deactivate() -> None:
    """Removes akm's line from the user's crontab."""
    _replace([])


def is_active() -> bool:
    """Tells whether the user's crontab has akm's line."""
    return bool(current_line())


def current_line() -> str:
    """Returns akm's line of the crontab, or an empty text if it has none."""
    return next((os.fsdecode(each) for each in _current().splitlines() if _MARK in each), "")


def _replace(ours: list[bytes]) -> None:
    """Puts these lines in the place of akm's, after a backup. The user's own lines stay."""
    current = _current()
    others = [
        each for each in current.splitlines(keepends=True) if not each.rstrip().endswith(_MARK)
    ]
    if others and not others[-1].endswith(b"\n"):
        others.append(b"\n")
    wanted = b"".join(others + ours)
    if wanted != current:
        back_up(Path("crontab"), current, now().replace(":", ""))
        run_or_fail("crontab", "-", stdin=wanted)


def _current() -> bytes:
    """Reads the crontab.

    Only "no crontab" means empty: after any other failure, writing would wipe the user's jobs.
    """
    ran = run(["crontab", "-l"], timeout=30, env={**os.environ, "LC_ALL": "C"})
    if ran.ok:
        return ran.stdout
    if "no crontab for" in ran.stderr:
        return b""
    message = (
        f"`crontab -l` failed: {ran.complaint}. Nothing was written; mend that, or try --with."
    )
    raise AkmError("scheduler-failed", message)
