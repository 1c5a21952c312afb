"""An original that was edited after its import updates its note, unless that was edited too.

A place is where an original stands: a file, a section or an entry. The record has, for each place,
the address of the body that it became.
"""

from collections.abc import Mapping
from itertools import dropwhile

from akm.adapters.import_record import ImportRecord
from akm.importing.plan import PlannedEntry
from akm.routing.archive import retire
from akm.text import gist, markdown
from akm.text.frontmatter import Value
from akm.text.similarity import body_key, overlap
from akm.text.terms import terms
from akm.vault import pins
from akm.vault.audience import Standing, covers, lowest
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit

_LEAST_OVERLAP_OF_VERSIONS = 0.5  # of their terms, for one entry to be an edit of another


def remember(edit: VaultEdit, record: ImportRecord, place: str, address: str) -> None:
    """Records the note or item that a place became, and what such a note says at this moment."""
    record.places[place] = address
    if "#^" in address:
        record.bodies[place] = ""
    else:
        record.bodies[place] = body_key(edit.note(address).body)


def may_follow(edit: VaultEdit, record: ImportRecord, place: str, new: Standing) -> bool:
    """Says whether new text may go into the note that a place became.

    It may not if the user has approved or shared that note since, because they did so for the old text.
    """
    if place not in record.places:
        return False
    old = edit.standing(_address_of(record, place))
    return lowest(old.origin, new.origin) == old.origin and covers(new.audience, old.audience)


def update(
    edit: VaultEdit,
    record: ImportRecord,
    place: str,
    body: str,
    planned: PlannedEntry,
    fields: Mapping[str, Value] | None = None,
) -> bool:
    """Gives the note that a place became a new body. Returns whether it did.

    If the note was edited too, `planned` gets that as its reason, and the caller files a second note.
    """
    path = record.places.get(place)
    if path is None or not edit.exists(path):
        return False
    note = edit.note(path)
    if record.bodies.get(place) != body_key(note.body) or note.layer == "source":
        planned.reason = f"it has changed since it was imported as {path}; join the two"
        return False
    is_description_derived = note.get("description") == gist.description(note.body.strip("\n"))
    if not fields and is_description_derived:
        fields = {"description": gist.description(body)}
    _revise(edit, path, body, fields or {}, planned)
    remember(edit, record, place, path)
    return True


def extend(
    edit: VaultEdit, record: ImportRecord, place: str, addition: str, planned: PlannedEntry
) -> bool:
    """Adds what was written beside a stub to the note that the stub leads to. Returns whether it did."""
    path = record.places.get(place)
    if path is None or not edit.exists(path) or edit.note(path).layer == "source":
        return False
    body = edit.text(path)[edit.note(path).header.end :]
    known = set(body.split("\n"))
    # An earlier import may have taken its first lines.
    new = "\n".join(dropwhile(lambda line: line in known, addition.split("\n")))
    _revise(edit, path, f"{markdown.with_fence_closed(body.rstrip())}\n\n{new}", {}, planned)
    return True


def retire_former(
    edit: VaultEdit,
    record: ImportRecord,
    gone: list[str],
    text: str,
    new: Address,
    planned: PlannedEntry,
) -> None:
    """Archives the body that a new entry is an edit of, if there is one.

    `gone` has the places of the entries that have left its file. The one most like it was edited.
    """
    new_terms = set(terms(text))
    likeness = {}
    for place in gone:
        if place not in record.places or _address_of(record, place) == new:
            continue
        old_text = _text_as_imported(edit, record, place)
        if old_text is not None:
            likeness[place] = overlap(new_terms, set(terms(old_text)))
    if not likeness:
        return
    closest = max(likeness, key=lambda place: likeness[place])
    if likeness[closest] < _LEAST_OVERLAP_OF_VERSIONS:
        return
    old = _address_of(record, closest)
    retire(edit, old, new)
    del record.places[closest]
    planned.reason = f"it was edited, so {old} goes to the archive"


def _address_of(record: ImportRecord, place: str) -> Address:
    """Gives the note or item that an earlier import made of the original at this place."""
    path, _, anchor = record.places[place].partition("#")
    return Address(path, anchor)


def _text_as_imported(edit: VaultEdit, record: ImportRecord, place: str) -> str | None:
    """Returns the text that a place became. None if that item is gone, or that note was edited."""
    address = _address_of(record, place)
    note = edit.note(address.path)
    if address.item:
        item = note.item(address.item)
        if item:
            return item.text
    elif record.bodies.get(place) == body_key(note.body):
        return note.body
    return None


def _revise(
    edit: VaultEdit, path: str, body: str, fields: Mapping[str, Value], planned: PlannedEntry
) -> None:
    """Plans a note's new body and fields, and brings its index line, its pin and the log up to date."""
    note = edit.note(path)
    header = edit.text(path)[: note.header.end]
    body = body.strip("\n")
    edit.revise(path, f"{header}\n{body}\n")
    edit.set_fields(path, fields)
    edit.index.remove(path)
    edit.enter(path)
    if pins.unpin(edit, Address(path)):
        pins.pin(edit, Address(path), edit.note(path).description)
    edit.log("Updated from its original", Address(path))
    planned.outcome = "filed"
    planned.layer = note.layer or None
    planned.path = path
    planned.reason = "it has changed, and its note follows"
