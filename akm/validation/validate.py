"""`akm validate`."""

from collections.abc import Iterator
from dataclasses import replace

from akm.changes.transaction import Consent, Receipt, consistently
from akm.findings import Finding, in_order, report
from akm.text.toml import with_values
from akm.validation import references
from akm.validation.accepted import accept, without_accepted
from akm.validation.notes import (
    CHECKS,
    cached_findings,
    check_name,
    check_note,
    check_secrets,
    not_checked,
)
from akm.validation.repair import repair
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.index import INDEX_FILES
from akm.vault.layers import INBOX_DAYS
from akm.vault.note import Note, is_conflict_copy
from akm.vault.settings import SETTINGS
from akm.vault.vault import Vault
from akm.vault.waiting import waiting_notes


def validate(vault: Vault) -> list[Finding]:
    """Checks every note, and reports on those that the vault's listener may hear."""
    return consistently(vault, lambda: _heard_findings(Catalog(vault, CHECKS)))


def _heard_findings(catalog: Catalog) -> list[Finding]:
    findings = check_vault(catalog)
    if catalog.vault.listener.is_user or not findings:
        return findings
    unheard = catalog.listing.notes.keys() - {note.path for note in catalog.notes()}
    unheard -= catalog.listing.secret_names

    def is_heard(finding: Finding) -> bool:
        if finding.path not in catalog.listing.notes and catalog.vault.listener.in_group:
            return False
        return finding.path not in unheard and not any(path in finding.message for path in unheard)

    return list(filter(is_heard, findings))


def check_vault(catalog: Catalog) -> list[Finding]:
    findings = [*check_all_but_pins(catalog), *references.check_pins(catalog)]
    return in_order(without_accepted(catalog.vault, findings))


def check_all_but_pins(catalog: Catalog) -> list[Finding]:
    """Audit checks the pins itself: it also looks in git for where their notes went."""
    return [
        *cached_findings(catalog),
        *references.check_links(catalog),
        *references.check_stems(catalog),
        *references.check_index(catalog),
        *_check_other_files(catalog),
        *_check_inbox(catalog.vault),
    ]


def mend(
    vault: Vault,
    consent: Consent,
    *,
    fix: bool,
    split: bool = False,
    accepting: tuple[str, str] | None = None,
) -> Receipt:
    """Repair, split the index, or accept findings: `accepting` is which ones, and why."""

    def plan(edit: VaultEdit) -> None:
        edit.changes.summary = "Mend what validate found"
        findings = check_vault(edit.catalog)
        if accepting:
            accept(edit, findings, *accepting)
        if fix:
            repair(edit, findings)
            for file in INDEX_FILES:
                edit.index.add_header(file)
        if split:
            _split_index(edit)

    outside = accepting is not None and accepting[0].startswith("secret")
    receipt = edit_vault(vault, consent, plan, CHECKS, outside=outside)[1]
    vault.config.reload()
    return receipt


def _split_index(edit: VaultEdit) -> None:
    edit.changes.summary = "Split the index by folder"
    edit.index.split()
    if not edit.vault.settings.split_index:
        edit.changes.ask(
            "From now on, large folders are listed in an INDEX.local.md of their own. The public "
            "AKM format's index script overwrites files of that name."
        )
        if edit.exists(SETTINGS):
            edit.write(SETTINGS, with_values(edit.text(SETTINGS), split_index=True))
        else:
            edit.write(SETTINGS, replace(edit.vault.settings, split_index=True).render())


def _check_other_files(catalog: Catalog) -> Iterator[Finding]:
    for path, reason in catalog.listing.unreadable.items():
        yield not_checked(path, reason)
    for path in catalog.listing.secret_names:
        yield from check_name(path)
    for path in catalog.listing.others:
        if is_conflict_copy(path):
            yield from check_note(Note(path, ""))
        if path.lower().endswith(".md") and path not in INDEX_FILES[2:]:
            yield from check_secrets(catalog.vault.read(path))


def _check_inbox(vault: Vault) -> Iterator[Finding]:
    for note, days in waiting_notes(vault):
        if days > INBOX_DAYS:
            message = f"it has waited for more than {INBOX_DAYS} days"
            yield report("inbox-overdue", message, note.path, fix="akm inbox triage")
