"""The entries and notes that a model may be asked about, before any lock is taken."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.ledger import Ledger
from akm.adapters.stubs import is_stub
from akm.changes.files import DISK
from akm.config import tilde
from akm.errors import AkmError
from akm.importing.choices import Choices
from akm.importing.entries import Entry
from akm.importing.notes_folder import Folder
from akm.importing.skipping import secrets_in, why_never_imported
from akm.importing.standing import of_entries, of_folder
from akm.importing.unjudged import untouched_body
from akm.routing.header import incoming_note
from akm.routing.standing import lowered_by_header
from akm.tasks.task import Subject
from akm.vault.audience import Standing, in_both
from akm.vault.catalog import Address
from akm.vault.standing import audience_in, standing_of
from akm.vault.vault import Vault


class OpenEntry(NamedTuple):
    """An entry that no model has judged, with who may hear it, and its body if it is filed."""

    entry: Entry
    standing: Standing
    position: int  # among all the entries, which tells its neighbours
    body: Address | None = None


def open_entries(vault: Vault, entries: list[Entry], choices: Choices) -> list[OpenEntry]:
    """Lists the entries that are new, in a daily log, or filed with no model and untouched since."""
    record = ImportRecord.load(DISK, vault.root)
    ledger = Ledger.load(DISK)
    read = cache(vault.read)
    imported = set(record.imported)
    left_out = {*record.kept, *record.left, *choices.keep_native} - set(choices.take)
    stubs = "\n".join(entry.text for entry in entries if is_stub(entry.text))
    found: dict[str, OpenEntry] = {}
    for position, entry in enumerate(entries):
        body = untouched_body(record, entry.key, read)
        if entry.is_among(left_out) or (entry.is_among(imported) and not body):
            continue
        if not _can_be_judged(entry) or (body and str(body) in stubs):
            continue
        if body:
            standing = standing_of(read(body.path), body.item)
        else:
            standing = of_entries([entry], choices, ledger)
            standing = _within_earlier_note(vault, record, entry.place, standing)
        found.setdefault(entry.key, OpenEntry(entry, standing, position, body))
    return list(found.values())


def new_notes(vault: Vault, folder: Folder, choices: Choices) -> Iterator[tuple[str, Subject]]:
    """Yields the name of each note of a folder that is not yet imported, with its words."""
    record = ImportRecord.load(DISK, vault.root)
    imported = set(record.imported)
    usual = of_folder(folder.root, choices)
    for name in folder.notes():
        path = folder.root / name
        try:
            text = folder.text(name)
        except (AkmError, OSError):
            continue  # the plan says why it cannot be read
        note = incoming_note(text)
        if entry_key(path, text) in imported or not note.body.strip():
            continue
        standing = _within_earlier_note(vault, record, str(path), lowered_by_header(usual, note))
        yield name, Subject(tilde(path), note.body, standing)


def _can_be_judged(entry: Entry) -> bool:
    """Tells whether an entry may be a memory, and needs no person to say where it belongs."""
    if entry.skill or entry.is_bookkeeping or entry.is_edited_stub or len(entry.file.projects) > 1:
        return False
    return not why_never_imported(entry) and not secrets_in(entry)


def _within_earlier_note(
    vault: Vault, record: ImportRecord, place: str | None, standing: Standing
) -> Standing:
    """Narrows the standing of an edited original to the audience of the note that it once became."""
    if place is None or place not in record.places:
        return standing
    earlier = vault.read(record.places[place].partition("#")[0])
    if not earlier.text:
        return standing
    return standing._replace(audience=in_both(standing.audience, audience_in(earlier)))
