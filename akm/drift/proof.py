"""Proven? Whether a blind test still vouches for a runtime, and which failures are open."""

from collections.abc import Iterator
from datetime import date

from akm.adapters.standing import Standing
from akm.blindtest.results import Result, rules_hash, text_hash
from akm.findings import Finding
from akm.vault.catalog import Catalog

_VERSION_GRACE_DAYS = 30


def check_proof(catalog: Catalog, standing: Standing, results: list[Result]) -> Iterator[Finding]:
    runtime = standing.target.runtime
    if standing.block is None or standing.target.folder:
        return
    latest = next((result for result in results if result.runtime == runtime.label), None)
    if latest is None or latest.verdict != "pass":
        reason = "it has not passed a blind test" + (" since its last failure" if latest else "")
    elif latest.block != text_hash(standing.block.body):
        reason = "its block has changed since its last blind test"
    elif latest.rules != rules_hash(catalog.vault):
        reason = "the rules have changed since its last blind test"
    elif (date.today() - latest.day).days >= _VERSION_GRACE_DAYS and runtime.version() not in (
        None,
        latest.version,
    ):
        reason = f"it has a new version since its blind test of {latest.day}"
    else:
        return
    fix = f"akm blind-test {'run' if runtime.runs_headless else 'start'} {runtime.label}"
    yield Finding("blind-test-due", "warning", None, None, reason, runtime.label, "adapter", fix)


def check_failures(catalog: Catalog) -> Iterator[Finding]:
    for entry in catalog.entries("status = 'open' AND trust != 'deprecated'"):
        fix = f"akm learn close '{entry.path}'"
        yield Finding(
            "learn-back-open",
            "warning",
            entry.path,
            None,
            "its cause has not been mended yet",
            fix=fix,
        )
