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


def scheduled() -> ScheduledJob:
    """The record of the installed job. Empty with none."""
    return records.scheduled_job().read()


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def last_run() -> dict[str, Any] | None:
    return dict(records.heartbeat().read()) or None


def beat(result: str, details: Heartbeat | None = None) -> None:
    record: Heartbeat = {"time": now(), "result": result}
    record.update(details or {})
    records.heartbeat().write(record)


def now() -> Time:
    return Time(datetime.now().astimezone().isoformat(timespec="seconds"))


def log_file() -> Path:
    """What the job wrote to stderr, for a scheduler that keeps no log of its own."""
    return state_folder() / "schedule.log"


def dead_job(program: str) -> Finding:
    message = f"the daily audit names {program}, which is not there any more"
    return report("schedule-silent", message, fix="akm audit --fix")


def check_heartbeat() -> Iterator[Finding]:
    record = scheduled()
    if not (installed := record.get("installed")):
        return
    ran = (last_run() or {}).get("time")
    latest = max(_time(time) for time in (installed, ran) if time)
    if (program := record.get("program")) and not os.path.exists(program):
        yield dead_job(program)
    elif (not ran or _time(ran) < latest) and (complaint := _last_complaint(latest)):
        message = f"the daily audit could not start: {complaint}"
        yield report("schedule-silent", message, log_file(), fix="akm schedule install")
    elif datetime.now().astimezone() - latest > _MISSED_AFTER:
        message = f"the daily audit has not run since {latest:%Y-%m-%d}. {_last_complaint(latest)}"
        yield report("schedule-silent", message.removesuffix(". "), fix="akm schedule install")


def _last_complaint(since: datetime) -> str:
    """A job that macOS keeps out of `~/Documents` dies before it can leave a heartbeat."""
    if not log_file().exists() or log_file().stat().st_mtime < since.timestamp():
        return ""
    return gist.shorten(DISK.text(log_file()).strip().rpartition("\n")[2], 300)
