"""Gives a note's text as a listener may read it."""

from akm.text.links import Link
from akm.vault.catalog import Catalog
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.note import Note
from akm.vault.standing import standing_of


def without_unheard(note: Note, catalog: Catalog) -> Note:
    """Blanks the pins, and the lines of the index and the log, that quote what the listener may not hear.

    Line numbers stay as they are in the file.
    """
    if catalog.vault.listener.is_user:
        return note
    is_list = note.path.startswith((MEMORY, SYSTEM)) or note.path.endswith("INDEX.local.md")
    lines_of_pins = {item.line for item in note.items if item.remark.kind == "pin"}
    lines = note.text.split("\n")
    for link in note.links:
        may_quote = is_list or link.line in lines_of_pins
        if may_quote and _gives_away(catalog, note, link, lines[link.line - 1]):
            lines[link.line - 1] = ""
    return Note(note.path, "\n".join(lines))


def _gives_away(catalog: Catalog, note: Note, link: Link, line: str) -> bool:
    """Says whether a line tells the listener more of the note it links to than it may hear."""
    vault = catalog.vault
    paths = [path for path in catalog.resolve(link.target, note.path) if path.endswith(".md")]
    if not paths:
        return note.path.startswith(SYSTEM)  # the note is gone, and nothing tells whose it was
    shares = {vault.listener.share_of(standing_of(vault.read(path))) for path in paths}
    is_pin = is_made_by_akm(line.rpartition("^")[2])
    return "nothing" in shares or ("name" in shares and is_pin)
