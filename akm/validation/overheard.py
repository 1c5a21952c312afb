"""Finding the lines in the index and the pins that quote a note which not every session may hear.

Every session can read those files. Such a line is left when a header is edited by hand.
"""

from collections.abc import Iterator
from typing import NamedTuple

from akm.findings import Finding, report
from akm.text.links import link_key
from akm.validation.notes import FIX
from akm.vault import pins
from akm.vault.cache.headers import NoteSummary
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit
from akm.vault.index import IndexEntry, entries_in, remark_for
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY
from akm.vault.lists import INDEX_FILES
from akm.vault.note import is_conflict_copy, stem_of
from akm.vault.standing import may_be_indexed, place_of, standing_of

_MESSAGE = "this line names a note that not every session may hear, in a file that all of them read"


class _Quote(NamedTuple):
    """One such line. Only a line that akm wrote is taken out for the user."""

    file: str
    line: int
    quoted: Address
    is_by_akm: bool


def check_overheard(catalog: Catalog) -> Iterator[Finding]:
    """Reports each such line, without its words."""
    for quote in [*_in_the_index(catalog), *_in_the_pins(catalog)]:
        if quote.is_by_akm:
            yield report("overheard", _MESSAGE, quote.file, quote.line, fix=FIX)
        else:
            yield report("overheard", f"{_MESSAGE}; remove it", quote.file, quote.line)


def unpin_overheard(edit: VaultEdit) -> None:
    """Takes out the pins of this kind that akm wrote."""
    for quote in list(_in_the_pins(edit.catalog)):
        pins.unpin(edit, quote.quoted, by_hand_too=False)


def _in_the_index(catalog: Catalog) -> Iterator[_Quote]:
    """Finds akm's lines on notes that may have none, and the user's lines on notes that are kept."""
    limited = catalog.limited_notes
    stems = {link_key(stem_of(path)) for path in limited}
    if not limited:
        return
    for file in INDEX_FILES:
        for entry in entries_in(catalog.vault.read(file).text):
            if link_key(entry.target).rpartition("/")[2] not in stems:
                continue
            for path in limited.keys() & catalog.files.resolve(entry.target, file):
                if is_conflict_copy(path) or not _may_give_away(entry, limited[path]):
                    continue
                note = catalog.vault.read_listed(path)
                usual = (remark_for(note.description), remark_for(f"From {place_of(note)}."))
                is_by_akm = entry.text.partition("]]")[2] in usual
                if standing_of(note).is_kept or (is_by_akm and not may_be_indexed(note)):
                    yield _Quote(file, entry.line, Address(path), is_by_akm)


def _may_give_away(entry: IndexEntry, note: NoteSummary) -> bool:
    """Tells, without reading the note, whether a line on it needs a closer look."""
    remark = entry.text.partition("]]")[2]
    if note.standing.is_kept or remark.startswith(" — From "):
        return True
    return remark.startswith(" — ") and remark == remark_for(note.description)


def _in_the_pins(catalog: Catalog) -> Iterator[_Quote]:
    """Finds the items of the start files that link to a note which is kept."""
    files = sorted(path for path in catalog.listing.notes if path.startswith(MEMORY))
    for note in map(catalog.vault.read_listed, files):
        if standing_of(note).is_kept:
            continue
        for link in note.links:
            item = next((i for i in note.items if i.line <= link.line <= i.last_line), None)
            is_by_akm = item is not None and is_made_by_akm(item.id)
            for path in catalog.resolve(link.target, note.path):
                if path.endswith(".md") and standing_of(catalog.vault.read(path)).is_kept:
                    yield _Quote(note.path, link.line, Address(path, link.anchor), is_by_akm)
