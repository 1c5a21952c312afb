"""What is scheduled on this machine, and when it last really ran."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from akm.changes.files import DISK
from akm.config import state_folder
from akm.findings import Finding, report
from akm.store import records
from akm.store.records import Heartbeat, ScheduledJob, Time
from akm.text import gist

_MISSED_AFTER = timedelta(hours=36)
_COMPLAINT_CHARACTERS = 300
REINSTALL = "akm schedule install"


def scheduled() -> ScheduledJob:
    """Reads the record of the installed job, which is empty if there is none."""
    return records.scheduled_job().read()


def last_run() -> dict[str, Any] | None:
    """Reads when the daily job last ran, and how it ended. Returns None if it never has."""
    return dict(records.heartbeat().read()) or None


def beat(result: str, details: Heartbeat | None = None) -> None:
    """Records that the daily job has got as far as `result`."""
    record: Heartbeat = {"time": now(), "result": result}
    record.update(details or {})
    records.heartbeat().write(record)


def now() -> Time:
    """Returns the local time as it is stored, to the second and with its offset."""
    return Time(datetime.now().astimezone().isoformat(timespec="seconds"))


def log_file() -> Path:
    """Names the file that takes the job's stderr, for a scheduler that keeps no log of its own."""
    return state_folder() / "schedule.log"


def dead_job(program: str) -> Finding:
    """Reports that the daily job names a program which is gone."""
    message = f"the daily audit names {program}, which is not there any more"
    return report("schedule-silent", message, fix="akm audit --fix")


def check_heartbeat() -> Iterator[Finding]:
    """Reports a daily job whose program is gone, that could not start, or that has stopped running."""
    job = scheduled()
    if not job.get("installed"):
        return
    program = job.get("program")
    if program and not os.path.exists(program):
        yield dead_job(program)
        return
    installed = _parsed(job["installed"])
    ran = records.heartbeat().read().get("time")
    latest = installed
    if ran:
        latest = max(installed, _parsed(ran))
    has_run = ran is not None and _parsed(ran) >= installed
    complaint = _last_complaint(since=latest)
    if complaint and not has_run:
        message = f"the daily audit could not start: {complaint}"
        yield report("schedule-silent", message, log_file(), fix=REINSTALL)
    elif datetime.now().astimezone() - latest > _MISSED_AFTER:
        message = f"the daily audit has not run since {latest:%Y-%m-%d}"
        if complaint:
            message += f". {complaint}"
        yield report("schedule-silent", message, fix=REINSTALL)


def _parsed(time: str) -> datetime:
    """Turns an ISO date and time into a datetime in the local time zone."""
    return datetime.fromisoformat(time).astimezone()


def _last_complaint(since: datetime) -> str:
    """Returns the last line of the job's log, if the log was written after `since`.

    A job that macOS keeps out of `~/Documents` dies before it can leave a heartbeat.
    """
    log = log_file()
    if not log.exists() or log.stat().st_mtime < since.timestamp():
        return ""
    last_line = DISK.text(log).strip().rpartition("\n")[2]
    return gist.shorten(last_line, _COMPLAINT_CHARACTERS)
