"""What is scheduled on this machine, and when it last really ran."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from akm.changes.disk import write_private
from akm.config import state_folder
from akm.findings import Finding
from akm.state import Shape, read_state

_MISSED_AFTER = timedelta(hours=36)


def schedule_file() -> Path:
    return state_folder() / "schedule.json"


def scheduled() -> dict[str, Any]:
    """The record of the installed job. Empty with none."""
    scheduler = ("cron", "systemd", "launchd", "schtasks").index
    extra = ("sync", "import", "blind-test").index
    shape: Shape = {
        "scheduler": scheduler,
        "installed": _time,
        "extras": [extra],
        "env": {str: str},
    }
    return read_state(schedule_file(), shape)


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def last_run() -> dict[str, Any] | None:
    return read_state(state_folder() / "heartbeat.json", {"time": _time}) or None


def beat(result: str, **details: object) -> None:
    record = {"time": now(), "result": result, **details}
    write_private(state_folder() / "heartbeat.json", json.dumps(record).encode())


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def check_heartbeat() -> Iterator[Finding]:
    if not (installed := scheduled().get("installed")):
        return
    ran = (last_run() or {}).get("time")
    latest = max(_time(time) for time in (installed, ran) if time)
    if datetime.now().astimezone() - latest > _MISSED_AFTER:
        message = f"the daily audit has not run since {latest:%Y-%m-%d}"
        yield Finding("schedule-silent", "error", None, None, message, fix="akm schedule install")
