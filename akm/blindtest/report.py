"""`akm blind-test report`: installed, loads and obeys are three facts."""

from dataclasses import dataclass

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, known_targets, status_of
from akm.blindtest.results import past_results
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


def report(vault: Vault) -> list[LatestTest]:
    files, rows = DISK, []
    ledger = Ledger.load(files)
    latest = {r.runtime: r for r in reversed(past_results(Catalog(vault, under=EVALUATION)))}
    targets = [target for target in known_targets(vault.config, ledger) if not target.folder]
    targets += [Target(r) for r in all_runtimes() if r.label in latest and Target(r) not in targets]
    for target in targets:
        runtime, status = target.runtime, status_of(target, files, ledger)
        result = latest.get(runtime.label)
        obeys, day = (result.verdict, str(result.day)) if result else ("not_checked", None)
        rows.append(
            LatestTest(
                runtime.name, runtime.instance, status.block is not None, status.loads, obeys, day
            )
        )
    return rows
