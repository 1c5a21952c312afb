"""`akm show`: a note, one section or one item, with what links to it."""

import re
from dataclasses import dataclass

from akm.errors import AkmError
from akm.text import markdown
from akm.text.secrets import mask
from akm.vault.catalog import Catalog
from akm.vault.note import Note
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Backlink:
    path: str
    line: int


@dataclass(frozen=True)
class Shown:
    path: str
    line: int
    text: str
    backlinks: list[Backlink]


def show(vault: Vault, reference: str) -> Shown:
    catalog = Catalog(vault)
    address = catalog.find(reference)
    stored = vault.read(address.path)
    if stored.unreadable:
        raise AkmError("note-unreadable", f"{address.path} cannot be shown: {stored.unreadable}.")
    note = Note(address.path, mask(stored.text))
    first, last = _lines_of(note, address.anchor) if address.anchor else (1, None)
    text = "\n".join(note.text.split("\n")[first - 1 : last])
    return Shown(note.path, first, text, [Backlink(*link) for link in catalog.backlinks(note.path)])


def _lines_of(note: Note, anchor: str) -> tuple[int, int]:
    if anchor.startswith("^"):
        blocks = markdown.blocks(note.body, note.body_line)
        marked = (b for b in blocks if re.search(rf"(?m){re.escape(anchor)}[ \t]*$", b.text))
        found = next(((block.line, block.last_line) for block in marked), None)
    else:
        found = note.section(anchor)
    if found is None:
        raise AkmError(
            "note-not-found", f"{note.path} has no `{anchor}`. Run `akm show` on the whole note."
        )
    return found
