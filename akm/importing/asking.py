"""`akm import --ask`: the texts that a model is asked about, before any lock is taken."""

from collections.abc import Iterator

from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.ledger import Ledger
from akm.changes.files import DISK
from akm.config import tilde
from akm.errors import AkmError
from akm.importing.choices import Choices
from akm.importing.entries import Entry
from akm.importing.importing import Source
from akm.importing.notes_folder import Folder
from akm.importing.reading import all_entries
from akm.importing.skipping import is_importable
from akm.importing.standing import of_entries, of_folder
from akm.routing.header import incoming_note
from akm.routing.standing import lowered_by_header
from akm.tasks.task import Subject
from akm.vault.audience import Standing, in_both
from akm.vault.standing import audience_in
from akm.vault.vault import Vault


def subjects_to_ask_about(vault: Vault, source: Source, choices: Choices) -> list[Subject]:
    """Lists all that an import would take in, each with the audience that it would get."""
    record = ImportRecord.load(DISK, vault.root)
    if source.folder:
        subjects = _new_notes(vault, record, source.folder, choices)
    else:
        subjects = _new_entries(vault, record, all_entries(source.runtimes, DISK), choices)
    return [subject for subject in subjects if subject.text.strip()]


def _new_entries(
    vault: Vault, record: ImportRecord, entries: list[Entry], choices: Choices
) -> Iterator[Subject]:
    """Yields, for the model, each importable entry that is not yet imported or kept native."""
    ledger = Ledger.load(DISK)
    kept_native = {*record.kept, *choices.keep_native} - set(choices.take)
    left_out = kept_native.union(record.imported)
    for entry in entries:
        if entry.is_among(left_out) or not is_importable(entry):
            continue
        standing = of_entries([entry], choices, ledger)
        standing = _within_earlier_note(vault, record, entry.place, standing)
        yield Subject(entry.origin, entry.in_context, standing)


def _new_notes(
    vault: Vault, record: ImportRecord, folder: Folder, choices: Choices
) -> Iterator[Subject]:
    """Yields, for the model, each readable note of a folder that is not yet imported."""
    imported = set(record.imported)
    usual = of_folder(folder.root, choices)
    for name in folder.notes():
        path = folder.root / name
        try:
            text = folder.text(name)
        except (AkmError, OSError):
            continue  # the plan says why it cannot be read
        if entry_key(path, text) in imported:
            continue
        note = incoming_note(text)
        standing = _within_earlier_note(vault, record, str(path), lowered_by_header(usual, note))
        yield Subject(tilde(path), note.body, standing)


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
