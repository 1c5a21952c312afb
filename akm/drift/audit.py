"""`akm audit`: the validator, then every runtime. It changes nothing and calls no model."""

from collections.abc import Iterator
from dataclasses import dataclass

from akm.adapters.ledger import Ledger
from akm.adapters.seen import Seen
from akm.adapters.standing import Standing, known_targets, standing_of
from akm.blindtest.results import past_results
from akm.changes.changeset import ChangeSet
from akm.changes.transaction import consistently
from akm.drift import budgets, proof
from akm.drift.blocks import check_adapter
from akm.drift.copies import find_copies
from akm.drift.heartbeat import check_heartbeat
from akm.drift.native import NativeText, native_texts
from akm.drift.pointers import dead_pointers
from akm.findings import Finding, in_order
from akm.intake.entries import check_new_entries
from akm.intake.triggers import check_triggers
from akm.search.fulltext import FULLTEXT
from akm.text.decoding import fold
from akm.validation.accepted import without_accepted
from akm.validation.notes import CHECKS
from akm.validation.validate import check_vault
from akm.vault.catalog import Catalog
from akm.vault.layers import MEMORY
from akm.vault.vault import Vault

PARTS = (CHECKS, FULLTEXT)

COLUMNS = {
    "root": (
        "adapter-missing",
        "adapter-incomplete",
        "adapter-edited",
        "adapter-outdated",
        "root-mismatch",
    ),
    "loads": ("not-loaded", "hook-inactive"),
    "one_body": ("body-copy",),
    "pointers": ("pointer-broken", "trigger-missing"),
    "budget": ("over-budget",),
    "proven": ("blind-test-due",),
}


@dataclass(frozen=True)
class Row:
    """`checks` has ok, warning, error or not_checked for each of the columns."""

    runtime: str
    instance: str | None
    project_dir: str | None
    checks: dict[str, str]


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    runtimes: list[Row]


def audit(vault: Vault) -> Audit:
    return consistently(vault, lambda: audit_with(Catalog(vault, *PARTS), ChangeSet(vault.decode)))


def audit_with(catalog: Catalog, files: ChangeSet, *, with_proof: bool = True) -> Audit:
    """Without proof it starts no program but git, so that an agent may ask for it."""
    vault, ledger = catalog.vault, Ledger.load(files)
    standings = standings_for(files, ledger)
    results = past_results(catalog) if with_proof else []
    own: list[list[Finding]] = []
    for standing in standings:
        found = [
            *check_adapter(vault, standing, files),
            *budgets.check_entry_files(standing.target, files),
        ]
        own.append(
            found + list(proof.check_proof(catalog, standing, results) if with_proof else ())
        )
    runtimes = [standing.target.runtime for standing in standings if not standing.target.folder]
    shared = [
        *_check_native(catalog, native_texts(vault, [s.target for s in standings], files), files),
        *check_triggers(catalog, runtimes, files, ledger),
        *check_new_entries(vault, runtimes, files),
    ]
    general = [*budgets.check_start(catalog), *proof.check_failures(catalog), *check_heartbeat()]
    findings = [*_check_notes(catalog), *shared, *general, *(f for found in own for f in found)]
    rows = [_row(standing, found, shared) for standing, found in zip(standings, own, strict=True)]
    return Audit(in_order(dict.fromkeys(without_accepted(vault, findings))), rows)


def standings_for(files: ChangeSet, ledger: Ledger) -> list[Standing]:
    """Not those of projects whose folder is gone."""
    targets = (t for t in known_targets(ledger) if not t.folder or t.folder.is_dir())
    return [standing_of(target, files, ledger) for target in targets]


def neighbours_of(native: NativeText, everything: list[NativeText]) -> set[str]:
    return {fold(other.file.path.stem) for other in everything if other.runtime == native.runtime}


def _check_notes(catalog: Catalog) -> Iterator[Finding]:
    """The validator's findings, with the new name beside each pointer whose note was renamed."""
    yield from (finding for finding in check_vault(catalog) if finding.code != "pointer-broken")
    for path in sorted(p for p in catalog.listing.notes if p.startswith(MEMORY)):
        for pointer in dead_pointers(catalog, catalog.vault.read_listed(path).text):
            yield pointer.finding(path, None)


def _check_native(
    catalog: Catalog, natives: list[NativeText], files: ChangeSet
) -> Iterator[Finding]:
    kept = set(Seen.load(files, catalog.vault.root).kept)
    for native in natives:
        yield from (copy.finding() for copy in find_copies(catalog, native, kept))
        yield from budgets.check_native(native)
        text = native.only_pointers(native.text)
        for pointer in dead_pointers(catalog, text, neighbours_of(native, natives)):
            yield pointer.finding(str(native.file.path), native.runtime.label)


def _row(standing: Standing, own: list[Finding], shared: list[Finding]) -> Row:
    runtime, folder = standing.target.runtime, standing.target.folder
    inside = (f for f in shared if not folder or (f.path or "").startswith(str(folder)))
    findings = own + [finding for finding in inside if finding.runtime == runtime.label]
    checks = {}
    for column, codes in COLUMNS.items():
        severities = {finding.severity for finding in findings if finding.code in codes}
        checks[column] = next((name for name in ("error", "warning") if name in severities), "ok")
    if standing.loads != "yes" and checks["loads"] == "ok":
        checks["loads"] = "not_checked"
    if standing.block is None or folder:
        checks["proven"] = "not_checked"
    return Row(runtime.name, runtime.instance, str(folder) if folder else None, checks)
