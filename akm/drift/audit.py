"""`akm audit`: the validator, then every runtime. It changes nothing and calls no model."""

from collections.abc import Iterator
from dataclasses import dataclass

from akm.adapters.import_record import ImportRecord
from akm.adapters.ledger import Ledger
from akm.adapters.skills import check_skills
from akm.adapters.status import AdapterStatus, known_targets, status_of
from akm.adapters.vaults import listener_of, other_vault_of
from akm.blindtest.results import past_results
from akm.changes.files import Files
from akm.changes.transaction import consistently
from akm.drift import budgets, proof
from akm.drift.blocks import check_adapter
from akm.drift.copies import find_copies
from akm.drift.dead_links import dead_links
from akm.drift.delivery import check_delivery, check_guards, check_hooks
from akm.drift.heartbeat import check_heartbeat
from akm.drift.native import NativeText, native_texts
from akm.findings import CODES, COLUMNS, Finding, in_order
from akm.importing.entries import check_new_entries
from akm.text.decoding import fold
from akm.validation.accepted import without_accepted
from akm.validation.notes import CHECKS
from akm.validation.validate import check_all_but_pins
from akm.vault.cache.bodies import BODIES
from akm.vault.cache.fulltext import FULLTEXT
from akm.vault.catalog import Catalog
from akm.vault.layers import MEMORY
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

DATABASES = (CHECKS, FULLTEXT, BODIES)


@dataclass(frozen=True)
class RuntimeHealth:
    """`checks` has ok, warning, error or not_checked for each of the columns."""

    runtime: str
    instance: str | None
    project_dir: str | None
    checks: dict[str, str]


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    runtimes: list[RuntimeHealth]


def audit(vault: Vault) -> Audit:
    return consistently(vault, lambda: audit_with(Catalog(vault, *DATABASES), Files(vault.decode)))


def audit_with(catalog: Catalog, files: Files, *, with_proof: bool = True) -> Audit:
    """Without proof it starts no program but git, so that an agent may ask for it."""
    vault, ledger = catalog.vault, Ledger.load(files)
    statuses = statuses_for(vault, files, ledger)
    results = past_results(catalog) if with_proof else []
    own: list[list[Finding]] = []
    for status in statuses:
        found = [
            *check_adapter(vault, status, files),
            *budgets.check_entry_files(status.target, files),
        ]
        own.append(found + list(proof.check_proof(catalog, status, results) if with_proof else ()))
    runtimes = [status.target.runtime for status in statuses if not status.target.folder]
    shared = [
        *_check_native(catalog, native_texts(vault, [s.target for s in statuses], files), files),
        *check_skills(catalog, runtimes, files, ledger),
        *check_new_entries(vault, runtimes, files),
        *check_hooks(),
        *check_guards(catalog),
        *check_delivery(vault),
    ]
    general = [*budgets.check_start(catalog), *proof.check_failures(catalog), *check_heartbeat()]
    findings = [*_check_notes(catalog), *shared, *general, *(f for found in own for f in found)]
    rows = [_row(status, found, shared) for status, found in zip(statuses, own, strict=True)]
    return Audit(in_order(dict.fromkeys(without_accepted(vault, findings))), rows)


def statuses_for(vault: Vault, files: Files, ledger: Ledger) -> list[AdapterStatus]:
    """Not those of projects whose folder is gone, nor those that belong to another vault."""
    return [
        status_of(target, files, ledger)
        for target in known_targets(vault.config, ledger)
        if (not target.folder or target.folder.is_dir())
        and not other_vault_of(target, vault, ledger)
    ]


def neighbours_of(native: NativeText, everything: list[NativeText]) -> set[str]:
    return {fold(other.file.path.stem) for other in everything if other.runtime == native.runtime}


def _check_notes(catalog: Catalog) -> Iterator[Finding]:
    """The validator's findings, with the new name beside each pin whose note was renamed."""
    yield from check_all_but_pins(catalog)
    for path in sorted(p for p in catalog.listing.notes if p.startswith(MEMORY)):
        for link in dead_links(catalog, catalog.vault.read_listed(path).text):
            yield link.finding(path, None)


def _check_native(catalog: Catalog, natives: list[NativeText], files: Files) -> Iterator[Finding]:
    record, ledger = ImportRecord.load(files, catalog.vault.root), Ledger.load(files)
    for native in natives:
        listener = listener_of(native.runtime, ledger)
        for copy in find_copies(catalog, native, record):
            if listener.hears(standing_of(catalog.vault.read(copy.body.path))):
                yield copy.finding()
        yield from budgets.check_native(native)
        text = native.only_links(native.text)
        for link in dead_links(catalog, text, neighbours_of(native, natives)):
            yield link.finding(str(native.file.path), native.runtime.label)


def _row(status: AdapterStatus, own: list[Finding], shared: list[Finding]) -> RuntimeHealth:
    runtime, folder = status.target.runtime, status.target.folder
    inside = (f for f in shared if not folder or (f.path or "").startswith(str(folder)))
    findings = own + [
        finding
        for finding in inside
        if finding.runtime == runtime.label or finding.code == "not-delivered"
    ]
    checks: dict[str, str] = {}
    for column in COLUMNS:
        severities = {
            finding.severity for finding in findings if CODES[finding.code].column == column
        }
        checks[column] = next((name for name in ("error", "warning") if name in severities), "ok")
    if status.loads != "yes" and checks["loads"] == "ok":
        checks["loads"] = "not_checked"
    if status.block is None or folder:
        checks["proven"] = "not_checked"
    return RuntimeHealth(runtime.name, runtime.instance, str(folder) if folder else None, checks)
