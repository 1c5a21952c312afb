"""An original that was edited after its import updates its note, unless that was edited too."""

from collections.abc import Mapping
from itertools import dropwhile

from akm.adapters.import_record import ImportRecord
from akm.importing.plan import Line
from akm.routing.archive import retire
from akm.text import gist, markdown
from akm.text.frontmatter import Value
from akm.text.similarity import body_key, overlap
from akm.text.terms import terms
from akm.vault import pins
from akm.vault.audience import Standing, covers, lowest
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit

_EDITED = 0.5


def remember(edit: VaultEdit, record: ImportRecord, place: str, path: str) -> None:
    """`path` may name an item."""
    record.places[place] = path
    record.bodies[place] = "" if "#^" in path else body_key(edit.note(path).body)


def may_follow(edit: VaultEdit, record: ImportRecord, place: str, new: Standing) -> bool:
    """Whether new text may go into the note of a place.

    It may not where the user has approved or shared that note since, because they did so for the old text.
    """
    if place not in record.places:
        return False
    old = edit.standing(Address(*record.places[place].split("#", 1)))
    return lowest(old.origin, new.origin) == old.origin and covers(new.audience, old.audience)


def update(
    edit: VaultEdit,
    record: ImportRecord,
    place: str,
    body: str,
    line: Line,
    fields: Mapping[str, Value] | None = None,
) -> bool:
    """Returns whether it did. If both have changed, the line says so, and the caller files a second."""
    path = record.places.get(place)
    if path is None or not edit.exists(path):
        return False
    note = edit.note(path)
    if record.bodies.get(place) != body_key(note.body) or note.layer == "source":
        line.reason = f"it has changed since it was imported as {path}; join the two"
        return False
    is_derived = note.get("description") == gist.description(note.body.strip("\n"))
    _revise(
        edit,
        path,
        body,
        fields or ({"description": gist.description(body)} if is_derived else {}),
        line,
    )
    remember(edit, record, place, path)
    return True


def extend(edit: VaultEdit, record: ImportRecord, place: str, addition: str, line: Line) -> bool:
    """What was written beside a stub is added to the note that the stub leads to."""
    path = record.places.get(place)
    if path is None or not edit.exists(path) or edit.note(path).layer == "source":
        return False
    body = edit.text(path)[edit.note(path).header.end :]
    known = set(body.split("\n"))
    new = "\n".join(
        dropwhile(known.__contains__, addition.split("\n"))
    )  # an earlier import took the rest
    _revise(edit, path, f"{markdown.with_fence_closed(body.rstrip())}\n\n{new}", {}, line)
    return True


def retire_former(
    edit: VaultEdit, record: ImportRecord, gone: list[str], text: str, new: Address, line: Line
) -> None:
    """`gone` has the places of the entries that have left this one's file. The one most like it was edited."""
    own, likeness = set(terms(text)), {}
    for place in (place for place in gone if place in record.places):
        old = Address(*record.places[place].split("#", 1))
        item = edit.note(old.path).item(old.item or "")
        if old != new and (
            item
            or (not old.item and record.bodies.get(place) == body_key(edit.note(old.path).body))
        ):
            likeness[place, old] = overlap(
                own, set(terms(item.text if item else edit.note(old.path).body))
            )
    if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= _EDITED:
        retire(edit, best[1], new)
        del record.places[best[0]]
        line.reason = f"it was edited, so {best[1]} goes to the archive"


def _revise(edit: VaultEdit, path: str, body: str, fields: Mapping[str, Value], line: Line) -> None:
    note = edit.note(path)
    edit.revise(path, f"{edit.text(path)[: note.header.end]}\n{body.strip(chr(10))}\n")
    edit.set_fields(path, fields)
    edit.index.remove(path)
    edit.enter(path)
    if pins.unpin(edit, Address(path)):
        pins.pin(edit, Address(path), edit.note(path).description)
    edit.log("Updated from its original", Address(path))
    line.outcome, line.layer, line.path = "filed", note.layer or None, path
    line.reason = "it has changed, and its note follows"
