"""What the scheduler runs. It leaves a heartbeat whatever happens."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from akm.adapters.ledger import Ledger
from akm.adapters.skills import follow_moves
from akm.adapters.vaults import runtimes_of
from akm.blindtest.results import past_results
from akm.blindtest.running import run_test
from akm.changes.files import DISK
from akm.changes.transaction import Consent, Receipt
from akm.config import Config
from akm.drift.audit import Audit, audit
from akm.drift.heartbeat import beat, last_run, scheduled
from akm.drift.machine import statuses_for
from akm.drift.notify import notify
from akm.errors import AkmError
from akm.findings import Finding, failed
from akm.importing.importing import stage_new_entries
from akm.learnback.recording import record_audit, record_blind_test
from akm.learnback.scanning import scan
from akm.migrations.format_2 import upgraded
from akm.recall.sayings import Sayings
from akm.store.lookups import last_audit_errors
from akm.sync.sync import sync
from akm.vault.catalog import Catalog
from akm.vault.git import pack_history
from akm.vault.layers import EVALUATION
from akm.vault.opening import open_vault
from akm.vault.vault import Vault

_DAYS_BETWEEN_BLIND_TESTS = 30


def scheduled_run(config: Config, given: Path | None) -> tuple[Audit, Receipt]:
    schedule, previous = scheduled(), last_run() or {}
    os.environ.update(schedule.get("env", {}))
    config.reload()  # the environment says where it is
    beat("started")
    try:
        vault = replace(upgraded(open_vault(config, given)), follow_skills=follow_moves)
        troubles = [t for extra in schedule.get("extras", []) if (t := _trouble_with(extra, vault))]
        result = audit(vault)
        new, receipt = record_audit(vault, result.findings, Consent())
    except (AkmError, OSError) as error:
        beat(getattr(error, "code", "file-error"), {"message": str(error)})
        if previous.get("message") != str(error):
            notify(config, f"The daily akm audit could not run. {error}")
        raise
    errors, message = len(last_audit_errors(vault.root)), " ".join(troubles)
    beat(
        "errors" if errors or troubles else "ok",
        {"errors": errors, "message": message, "vault": str(vault.root)},
    )
    if message and previous.get("message") != message:
        notify(config, f"akm: {message}")
    announce(config, new)
    Sayings(vault.root).expire()
    pack_history(vault.root)
    return result, receipt


def announce(config: Config, new: list[Finding]) -> None:
    if new:
        codes = ", ".join(dict.fromkeys(finding.code for finding in new))
        notify(config, f"akm found {len(new)} new errors ({codes}). Run `akm status`.")


def _trouble_with(extra: str, vault: Vault) -> str | None:
    """One extra that fails must not stop the audit."""
    steps: dict[str, Callable[[Vault], bool]] = {
        "sync": _sync,
        "import": _import,
        "corrections": _corrections,
        "blind-test": _blind_tests,
    }
    try:
        return None if steps[extra](vault) else f"`akm {extra}` needs your attention."
    except AkmError as error:
        return f"`akm {extra}` could not run: {error.message}"


def _sync(vault: Vault) -> bool:
    return not failed(sync(vault, None, Consent())[0].findings)


def _import(vault: Vault) -> bool:
    stage_new_entries(vault)
    return True


def _corrections(vault: Vault) -> bool:
    scan(vault, runtimes_of(vault))
    return True


def _blind_tests(vault: Vault) -> bool:
    files, results = DISK, past_results(Catalog(vault, under=EVALUATION))
    recent = {r.runtime for r in results if (date.today() - r.day).days < _DAYS_BETWEEN_BLIND_TESTS}
    verdicts = []
    for status in statuses_for(vault, files, Ledger.load(files)):
        runtime = status.target.runtime
        if (
            status.block
            and not status.target.folder
            and runtime.headless
            and runtime.label not in recent
        ):
            outcome = run_test(vault, runtime)
            record_blind_test(vault, outcome, Consent())
            verdicts.append(outcome.verdict)
    return all(verdict == "pass" for verdict in verdicts)
