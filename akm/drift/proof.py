"""Proven? Whether a blind test still vouches for a runtime, and which failures are open."""

from collections.abc import Iterator
from datetime import date

from akm.adapters.status import AdapterStatus
from akm.blindtest.results import Result, rules_hash, text_hash
from akm.findings import Finding, report
from akm.vault.catalog import Catalog

_VERSION_GRACE_DAYS = 30


def check_proof(
    catalog: Catalog, status: AdapterStatus, results: list[Result]
) -> Iterator[Finding]:
    runtime = status.target.runtime
    if status.block is None or status.target.folder:
        return
    latest = next((result for result in results if result.runtime == runtime.label), None)
    if latest is None or latest.verdict != "pass":
        reason = "it has not passed a blind test" + (" since its last failure" if latest else "")
    elif latest.block != text_hash(status.block.body):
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
    fix = f"akm blind-test {'run' if runtime.headless else 'start'} {runtime.label}"
    yield report("blind-test-due", reason, runtime=runtime.label, fix=fix)


def check_failures(catalog: Catalog) -> Iterator[Finding]:
    for path in catalog.open_failures():
        fix = f"akm learn close '{path}'"
        yield report("learn-back-open", "its cause has not been mended yet", path, fix=fix)
