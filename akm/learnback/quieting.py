"""Closing the record of a repeated rule, once its cause has changed and the repeats have stopped."""

from datetime import date

from akm.changes.transaction import Consent
from akm.learnback.broken_link import version_of
from akm.learnback.repeat_record import MENDED_ON, RepeatRecord, repeat_records, tell
from akm.learnback.repeating import refuse_unless_writable, unless_it_fails
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.vault import Vault

QUIET_DAYS = 14


def close_quiet_records(vault: Vault, consent: Consent) -> None:
    """Closes the records that are due, as a change of its own."""
    edit_vault(vault, consent, plan_quiet_closings)


def plan_quiet_closings(edit: VaultEdit) -> None:
    """Notes the day on which each open record's cause changed, and closes it some quiet days later."""
    for record in repeat_records(edit.vault):
        with unless_it_fails(f"{record.note.path} was not checked"):
            has_just_recurred = edit.note(record.note.path).text != record.note.text
            if record.is_open and not has_just_recurred:
                _check(edit, record)


def has_changed(record: RepeatRecord, catalog: Catalog) -> bool:
    """Tells whether a record's rule has been mended or retired since it was last repeated."""
    rule = record.rule(catalog)
    if rule is None or not record.repeats:
        return True
    return version_of(catalog.vault, rule) != record.repeats[-1].version


def close_record(edit: VaultEdit, record: RepeatRecord, mended_on: str) -> None:
    """Closes a record whose cause changed on this day."""
    path = record.note.path
    edit.set_fields(path, {"akmStatus": "closed", MENDED_ON: None})
    tell(edit, path, "closed_quietly", date=mended_on)
    edit.log("Closed Learn Back", Address(path))


def _check(edit: VaultEdit, record: RepeatRecord) -> None:
    """Moves one open record on, if anything has happened to it."""
    path = record.note.path
    refuse_unless_writable(edit, path)
    mended_on = record.note.get_date(MENDED_ON)
    if not has_changed(record, edit.catalog):
        if mended_on:  # the fix was taken back
            edit.set_fields(path, {MENDED_ON: None})
            edit.log("A fix was taken back", Address(path))
    elif mended_on is None:
        edit.set_fields(path, {MENDED_ON: edit.today})
        edit.log("A failure's cause changed", Address(path))
    elif (date.today() - mended_on).days >= QUIET_DAYS:
        close_record(edit, record, mended_on.isoformat())
