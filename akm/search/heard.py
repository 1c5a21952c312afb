"""Gives a note's text as a listener may read it."""

from akm.text.links import Link, links_in
from akm.text.remark import without_remarks
from akm.vault.catalog import Catalog
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.note import Note
from akm.vault.standing import standing_of


def without_unheard(note: Note, catalog: Catalog) -> Note:
    """Blanks the pins, and the lines of the index and the log, that quote what the listener may not hear.

    A pin whose body was deleted is blanked too. Line numbers stay as they are in the file.
    """
    if catalog.vault.listener.is_user:
        return note
    is_list = note.path.startswith((MEMORY, SYSTEM)) or note.path.endswith("INDEX.local.md")
    lines_of_pins = {item.line for item in note.items if item.remark.kind == "pin"}
    lines = note.text.split("\n")
    for link in note.links:
        may_quote = is_list or link.line in lines_of_pins
        if not may_quote:
            continue
        line = lines[link.line - 1]
        if _gives_away(catalog, note, link, line) or _is_dead_pin(catalog, note, link, line):
            lines[link.line - 1] = ""
    return Note(note.path, "\n".join(lines))


def _is_dead_pin(catalog: Catalog, note: Note, link: Link, line: str) -> bool:
    """Says whether a line is a pin that akm wrote, to a note or an item that is no longer there."""
    before_id, _, item_id = line.rpartition("^")
    words = without_remarks(before_id)
    ends_in_its_only_link = words.rstrip(" .").endswith("]]") and len(links_in(words)) == 1
    if not (is_made_by_akm(item_id.strip()) and ends_in_its_only_link):
        return False
    paths = catalog.resolve(link.target, note.path)
    if not link.anchor.startswith("^"):
        return not paths
    items = (item for path in paths for item in catalog.vault.read_anywhere(path).items)
    return all(f"^{item.id}" != link.anchor for item in items)


def _gives_away(catalog: Catalog, note: Note, link: Link, line: str) -> bool:
    """Says whether a line tells the listener more of the note it links to than it may hear."""
    vault = catalog.vault
    paths = [path for path in catalog.resolve(link.target, note.path) if path.endswith(".md")]
    if not paths:
        return note.path.startswith(SYSTEM)  # the note is gone, and nothing tells whose it was
    shares = {vault.listener.share_of(standing_of(vault.read(path))) for path in paths}
    is_pin = is_made_by_akm(line.rpartition("^")[2])
    return "nothing" in shares or ("name" in shares and is_pin)
