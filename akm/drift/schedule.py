"""`akm schedule`: a daily `audit --record`, run by the system's own scheduler."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from akm.adapters.pointer import akm_command
from akm.changes.changeset import ChangeSet
from akm.changes.disk import write_private
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import env_path, tilde
from akm.drift.heartbeat import check_heartbeat, last_run, now, schedule_file, scheduled
from akm.drift.schedulers import Job, Scheduler, cron, launchd, preferred, schtasks, systemd
from akm.errors import AkmError
from akm.findings import Finding
from akm.runtimes.definition import definitions

SCHEDULERS: dict[str, Scheduler] = {
    "cron": cron,
    "systemd": systemd,
    "launchd": launchd,
    "schtasks": schtasks,
}


_SIGNS = ("--scheduled", "Daily akm audit")  # one is in every file of a job


@dataclass(frozen=True)
class Schedule:
    installed: bool
    scheduler: str | None
    extras: list[str]
    last_run: dict[str, Any] | None
    findings: list[Finding]


def status(scheduler: str | None = None) -> Schedule:
    record = scheduled()
    name, findings = record.get("scheduler"), list(check_heartbeat())
    if scheduler and scheduler != name:  # a job that is there without our record of it
        name = scheduler if SCHEDULERS[scheduler].is_active() else None
    if name and not findings and not SCHEDULERS[name].is_active():
        message = f"{name} does not have the job any more"
        findings.append(
            Finding("schedule-silent", "error", None, None, message, fix="akm schedule install")
        )
    return Schedule(bool(name), name, record.get("extras", []), last_run(), findings)


def install(name: str | None, extras: list[str], consent: Consent) -> Receipt:
    """The way back is `remove`, not undo: a scheduler's own state is in no journal."""
    before = scheduled()
    name = name or before.get("scheduler") or preferred()
    scheduler, job = SCHEDULERS[name], _job()
    receipt = _write(scheduler.files(job), "Schedule the daily audit", consent)
    if consent.dry_run:
        return replace(receipt, diff=f"+{cron.line(job)}\n" if name == "cron" else receipt.diff)
    # The record comes first, for the first run; it also carries what a job's line has no room for.
    session = {
        k: v for k, v in os.environ.items() if k in ("PATH", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS")
    }
    record = {"scheduler": name, "installed": now(), "extras": extras, "env": job.env | session}
    write_private(schedule_file(), json.dumps(record).encode())
    try:
        scheduler.activate(job)
    except AkmError:
        write_private(schedule_file(), json.dumps(before).encode())
        if before.get("scheduler") != name:
            _write(dict.fromkeys(scheduler.files(job)), "Remove the daily audit", consent)
        raise
    if before.get("scheduler") not in (None, name):
        _take_out(before["scheduler"], consent)
    return receipt


def remove(name: str | None, consent: Consent) -> Receipt:
    name = name or scheduled().get("scheduler")
    receipt = _take_out(name, consent) if name else Receipt(dry_run=consent.dry_run)
    if not consent.dry_run:
        schedule_file().unlink(missing_ok=True)
    return receipt


def _take_out(name: str, consent: Consent) -> Receipt:
    if not consent.dry_run:
        SCHEDULERS[name].deactivate()
    return _write(dict.fromkeys(SCHEDULERS[name].files(_job())), "Remove the daily audit", consent)


def _write(files: dict[Path, bytes] | dict[Path, None], summary: str, consent: Consent) -> Receipt:
    def plan(changes: ChangeSet) -> None:
        changes.summary = summary
        for path, content in files.items():
            if changes.exists(path) and not any(sign in changes.text(path) for sign in _SIGNS):
                raise AkmError(
                    "exists", f"{tilde(path)} is not akm's job; nothing was changed. Move it."
                )
            changes.write(path, content)

    return replace(transact(plan, consent)[1], change=None)


def _job() -> Job:
    """With the runtimes' homes as they are now, and without a vault: that is looked up each time."""
    homes = [d.home_variable for d in definitions().values() if d.home_variable]
    others = [name for d in definitions().values() for name in d.other_variables]
    env = {"HOME": str(Path.home())}
    env |= {
        name: str(path)
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", *homes)
        if (path := env_path(name))
    }
    env |= {name: os.environ[name] for name in others if os.environ.get(name)}
    argv = [*akm_command(), "audit", "--record", "--scheduled"]
    if broken := next(
        (word for word in (*argv, *env.values()) if "\n" in word or "\r" in word), None
    ):
        raise AkmError(
            "name-unsafe", f"{broken!r} has a line break, which no scheduler can hold. Rename it."
        )
    return Job(argv, env)
