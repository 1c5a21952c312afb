"""Finding the lines in the index and the pins that quote a note which not every session may hear.

Every session can read those files. Such a line is left when a header is edited by hand.
"""

from collections.abc import Iterator
from typing import NamedTuple

from akm.findings import Finding, report
from akm.validation.notes import FIX
from akm.vault import pins
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit
from akm.vault.index import INDEX_FILES, entries_in, remark_for
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY
from akm.vault.note import is_conflict_copy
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
    limited = {path for path in catalog.kept_notes() if not is_conflict_copy(path)}
    if not limited:
        return
    for file in INDEX_FILES:
        for entry in entries_in(catalog.vault.read(file).text):
            for path in limited.intersection(catalog.files.resolve(entry.target, file)):
                note = catalog.vault.read_listed(path)
                usual = (remark_for(note.description), remark_for(f"From {place_of(note)}."))
                is_by_akm = entry.text.partition("]]")[2] in usual
                if standing_of(note).is_kept or (is_by_akm and not may_be_indexed(note)):
                    yield _Quote(file, entry.line, Address(path), is_by_akm)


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
