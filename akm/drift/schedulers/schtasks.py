"""A task of Windows's Task Scheduler. It has no variables; the job takes them from its record."""

import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from akm.config import state_folder
from akm.drift.schedulers import HOUR, MINUTE, Job, run_or_fail
from akm.process import run

_NAMED = ("/TN", "akm-audit")


def files(job: Job) -> dict[Path, bytes]:
    """Returns the XML that defines the daily task, by the path that it belongs at."""
    task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2026-01-01T{HOUR:02}:{MINUTE:02}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <StartWhenAvailable>true</StartWhenAvailable>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
  </Settings>
  <Actions>
    <Exec>
      <Command>{escape(job.argv[0])}</Command>
      <Arguments>{escape(subprocess.list2cmdline(job.argv[1:]))}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
    return {_file(): task.encode("utf-16")}


def activate(job: Job) -> None:
    """Creates or replaces the scheduled task from its XML file, and runs it once now."""
    run_or_fail("schtasks", "/Create", *_NAMED, "/XML", str(_file()), "/F")
    run_or_fail("schtasks", "/Run", *_NAMED)


def deactivate() -> None:
    """Deletes akm's task from the Task Scheduler, and ignores a failure."""
    run(["schtasks", "/Delete", *_NAMED, "/F"], timeout=30)


def is_active() -> bool:
    """Tells whether the Task Scheduler has akm's task."""
    return run(["schtasks", "/Query", *_NAMED], timeout=30).ok


def _file() -> Path:
    """Returns the path of the task's XML file in akm's state folder."""
    return state_folder() / "akm-audit.xml"
