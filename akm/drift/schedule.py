"""`akm schedule`: a daily `audit --record`, run by the system's own scheduler."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from akm.adapters.program import akm_command, dead_program
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import env_path, tilde
from akm.drift.heartbeat import check_heartbeat, dead_job, last_run, now, scheduled
from akm.drift.schedulers import Job, Scheduler, cron, launchd, preferred, schtasks, systemd
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.runtimes.definition import definitions
from akm.store import records
from akm.store.records import ScheduledJob

SCHEDULERS: dict[str, Scheduler] = {
    "cron": cron,
    "systemd": systemd,
    "launchd": launchd,
    "schtasks": schtasks,
}


_SESSION = ("PATH", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS")
_SIGNS = ("--scheduled", "Daily akm audit")  # one is in every file of a job


@dataclass(frozen=True)
class Schedule:
    installed: bool
    scheduler: str | None
    extras: list[str]
    last_run: dict[str, Any] | None
    findings: list[Finding]
    vault: str | None  # None for the default one


def status(scheduler: str | None = None) -> Schedule:
    record = scheduled()
    name: str | None = record.get("scheduler")
    findings = list(check_heartbeat())
    if scheduler and scheduler != name:  # a job that is there without our record of it
        name = scheduler if SCHEDULERS[scheduler].is_active() else None
    if name and not findings and not SCHEDULERS[name].is_active():
        message = f"{name} does not have the job any more"
        findings.append(report("schedule-silent", message, fix="akm schedule install"))
    if name and not findings and (program := _dead_program(name)):
        findings.append(dead_job(program))
    return Schedule(
        bool(name), name, list(record.get("extras", [])), last_run(), findings, record.get("vault")
    )


def install(name: str | None, extras: list[str], vault: Path | None, consent: Consent) -> Receipt:
    """Without `vault`, the job looks up the default one each time.

    The way back is `remove`, not undo: a scheduler's own state is in no journal.
    """
    return _install(name, extras, _job(vault), consent)


def mend(consent: Consent) -> None:
    """Install the job again, as it was, if the akm that it names is gone."""
    record = scheduled()
    if consent.dry_run or not (name := record.get("scheduler")) or not _dead_program(name):
        return
    question = "The daily audit names an akm that is gone, and is installed again."
    if consent.yes or (consent.confirm and consent.confirm([question], "")):
        vault = record.get("vault")
        job = _job(Path(vault) if vault else None)
        env = {key: value for key, value in record.get("env", {}).items() if key not in _SESSION}
        _install(name, list(record.get("extras", [])), replace(job, env=env or job.env), consent)


def _install(name: str | None, extras: list[str], job: Job, consent: Consent) -> Receipt:
    before = scheduled()
    name = name or before.get("scheduler") or preferred()
    scheduler = SCHEDULERS[name]
    receipt = _write(scheduler.files(job), "Schedule the daily audit", consent)
    if consent.dry_run:
        return replace(receipt, diff=f"+{cron.line(job)}\n" if name == "cron" else receipt.diff)
    # The record comes first, for the first run; it also carries what a job's line has no room for.
    session = {k: v for k, v in os.environ.items() if k in _SESSION}
    record: dict[str, object] = {
        "scheduler": name,
        "installed": now(),
        "extras": extras,
        "env": job.env | session,
    }
    record |= {"program": job.argv[0], "vault": str(job.vault) if job.vault else None}
    records.scheduled_job().write(cast(ScheduledJob, record))
    try:
        scheduler.activate(job)
    except AkmError:
        records.scheduled_job().write(before)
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
        records.scheduled_job().delete()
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


def _dead_program(name: str) -> str | None:
    """The first release did not record the program, so then the job's own text is read."""
    if program := scheduled().get("program"):
        return None if os.path.exists(program) else program
    texts = (
        [cron.current_line()] if name == "cron" else map(DISK.text, SCHEDULERS[name].files(_job()))
    )
    return next(filter(None, (dead_program(re.sub(r"</?\w+>", '"', text)) for text in texts)), None)


def _job(vault: Path | None = None) -> Job:
    """With the runtimes' homes as they are now."""
    homes = [d.home_variable for d in definitions().values() if d.home_variable]
    others = [name for d in definitions().values() for name in d.other_variables]
    env = {"HOME": str(Path.home())}
    env |= {
        name: str(path)
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", *homes)
        if (path := env_path(name))
    }
    env |= {name: os.environ[name] for name in others if os.environ.get(name)}
    argv = [
        *akm_command(scheduled().get("program")),
        "audit",
        "--record",
        "--scheduled",
        *(["--vault", str(vault)] if vault else []),
    ]
    if broken := next(
        (word for word in (*argv, *env.values()) if "\n" in word or "\r" in word), None
    ):
        raise AkmError(
            "name-unsafe", f"{broken!r} has a line break, which no scheduler can hold. Rename it."
        )
    return Job(argv, env, vault)
