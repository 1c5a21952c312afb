"""An original that was edited after its import updates its note, unless that was edited too."""

from akm.adapters.import_record import ImportRecord
from akm.importing.plan import Line
from akm.text.similarity import body_key
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit


def remember(edit: VaultEdit, record: ImportRecord, place: str, path: str) -> None:
    record.places[place], record.bodies[place] = path, body_key(edit.note(path).body)


def update(edit: VaultEdit, record: ImportRecord, place: str, body: str, line: Line) -> bool:
    """Returns whether it did. If both have changed, the line says so, and the caller files a second."""
    path = record.places.get(place)
    if path is None or not edit.exists(path):
        return False
    note = edit.note(path)
    if record.bodies.get(place) != body_key(note.body) or note.layer == "source":
        line.reason = f"it has changed since it was imported as {path}; join the two"
        return False
    edit.revise(path, f"{edit.text(path)[: note.header.end]}\n{body.strip(chr(10))}\n")
    edit.catalog.add(edit.note(path))
    edit.log("Updated from its original", Address(path))
    remember(edit, record, place, path)
    line.outcome, line.layer, line.path = "filed", note.layer or None, path
    line.reason = "it has changed, and its note follows"
    return True
