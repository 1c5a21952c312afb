"""`akm blind-test report`: installed, loads and obeys are three facts."""

from collections import defaultdict
from dataclasses import dataclass

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, known_targets, status_of
from akm.blindtest.exercises import RELAY
from akm.blindtest.results import Result, past_results
from akm.changes.files import DISK
from akm.runtimes.registry import all_runtimes
from akm.vault.catalog import Catalog
from akm.vault.layers import EVALUATION
from akm.vault.vault import Vault


@dataclass(frozen=True)
class LatestTest:
    """One row of the report."""

    runtime: str
    instance: str | None
    installed: bool
    loads: str
    obeys: str
    date: str | None
    tasks: dict[str, str]  # each exercise, with its latest verdict


def report(vault: Vault) -> list[LatestTest]:
    """Returns a row for each runtime that is on this machine, or was ever tested."""
    ledger = Ledger.load(DISK)
    oldest_first = past_results(Catalog(vault, under=EVALUATION))[::-1]
    latest = {result.runtime: result for result in oldest_first}
    verdicts = _latest_verdicts(oldest_first)
    targets = [target for target in known_targets(vault.config, ledger) if not target.folder]
    for runtime in all_runtimes():
        if runtime.label in latest and Target(runtime) not in targets:
            targets.append(Target(runtime))

    rows = []
    for target in targets:
        runtime = target.runtime
        status = status_of(target, DISK, ledger)
        obeys = "not_checked"
        day = None
        if runtime.label in latest:
            obeys = latest[runtime.label].verdict
            day = str(latest[runtime.label].day)
        row = LatestTest(
            runtime.name,
            runtime.instance,
            installed=status.block is not None,
            loads=status.loads,
            obeys=obeys,
            date=day,
            tasks=verdicts[runtime.label],
        )
        rows.append(row)
    return rows


def _latest_verdicts(oldest_first: list[Result]) -> dict[str, dict[str, str]]:
    """Maps each runtime to its latest verdict on each exercise. A relay counts for the second."""
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)
    for result in oldest_first:
        for name, verdict in result.tasks.items():
            if name == RELAY:
                verdicts[result.then][name] = verdict
            else:
                verdicts[result.runtime][name] = verdict
    return verdicts
