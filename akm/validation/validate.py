"""`akm validate`: checks a whole vault, and mends what has one right answer."""

from collections.abc import Iterator
from dataclasses import replace

from akm.changes.transaction import Consent, Receipt, consistently
from akm.checks import check_notes
from akm.findings import Finding, in_order, report
from akm.text.toml import with_values
from akm.validation.accepted import accept, without_accepted
from akm.validation.notes import (
    CHECKS,
    check_name,
    check_note,
    check_secrets,
    not_checked,
)
from akm.validation.repair import repair
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import INBOX_DAYS
from akm.vault.lists import INDEX_FILES, ROOT_INDEXES
from akm.vault.note import Note, is_conflict_copy
from akm.vault.settings import SETTINGS
from akm.vault.vault import Vault
from akm.vault.waiting import waiting_notes


def validate(vault: Vault) -> list[Finding]:
    """Checks every note, and reports on those that the vault's listener may hear."""
    return consistently(vault, lambda: _heard_findings(Catalog(vault, CHECKS)))


def _heard_findings(catalog: Catalog) -> list[Finding]:
    """Checks the vault, and drops each finding that names a note which the listener may not hear."""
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
    """Runs the checks on the notes, and returns the findings that the user has not accepted."""
    return in_order(without_accepted(catalog.vault, list(check_notes(catalog))))


def mend(
    vault: Vault,
    consent: Consent,
    *,
    fix: bool,
    split: bool = False,
    accepting: tuple[str, str] | None = None,
) -> Receipt:
    """Repairs findings, splits the index, or accepts findings. `accepting` says which, and why."""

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
    _, receipt = edit_vault(vault, consent, plan, CHECKS, outside=outside)
    vault.config.reload()
    return receipt


def _split_index(edit: VaultEdit) -> None:
    """Plans an index of its own for each large folder, and turns that on in the settings."""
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


def check_other_files(catalog: Catalog) -> Iterator[Finding]:
    """Checks what is not in the cache: unreadable files, secret names, and files that are no notes."""
    for path, reason in catalog.listing.unreadable.items():
        yield not_checked(path, reason)
    for path in catalog.listing.secret_names:
        yield from check_name(path)
    for path in catalog.listing.others:
        if is_conflict_copy(path):
            yield from check_note(Note(path, ""))
        is_folder_index = path in INDEX_FILES and path not in ROOT_INDEXES
        if path.lower().endswith(".md") and not is_folder_index:
            yield from check_secrets(catalog.vault.read(path))


def check_inbox(catalog: Catalog) -> Iterator[Finding]:
    """Reports the notes that have waited too long in the inbox."""
    for note, days in waiting_notes(catalog.vault):
        if days > INBOX_DAYS:
            message = f"it has waited for more than {INBOX_DAYS} days"
            yield report("inbox-overdue", message, note.path, fix="akm inbox triage")
