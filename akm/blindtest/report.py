"""`akm blind-test report`: installed, loads and obeys are three facts."""

from collections import defaultdict
from dataclasses import dataclass

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, known_targets, status_of
from akm.blindtest.results import past_results
from akm.blindtest.tasks import RELAY
from akm.changes.files import DISK
from akm.runtimes.registry import all_runtimes
from akm.vault.catalog import Catalog
from akm.vault.layers import EVALUATION
from akm.vault.vault import Vault


@dataclass(frozen=True)
class LatestTest:
    runtime: str
    instance: str | None
    installed: bool
    loads: str
    obeys: str
    date: str | None
    tasks: dict[str, str]  # each with its latest verdict


def report(vault: Vault) -> list[LatestTest]:
    files, rows = DISK, []
    ledger = Ledger.load(files)
    results = past_results(Catalog(vault, under=EVALUATION))[::-1]
    latest, tasks = {r.runtime: r for r in results}, defaultdict[str, dict[str, str]](dict)
    for past in results:
        for name, verdict in past.tasks.items():
            tasks[past.then if name == RELAY else past.runtime][name] = verdict
    targets = [target for target in known_targets(vault.config, ledger) if not target.folder]
    targets += [Target(r) for r in all_runtimes() if r.label in latest and Target(r) not in targets]
    for target in targets:
        runtime, status = target.runtime, status_of(target, files, ledger)
        result = latest.get(runtime.label)
        obeys, day = (result.verdict, str(result.day)) if result else ("not_checked", None)
        rows.append(
            LatestTest(
                runtime.name,
                runtime.instance,
                status.block is not None,
                status.loads,
                obeys,
                day,
                tasks[runtime.label],
            )
        )
    return rows
