"""A note's text as a listener may read it."""

from akm.vault.catalog import Catalog
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.note import Note
from akm.vault.standing import standing_of


def without_unheard(note: Note, catalog: Catalog) -> Note:
    """Blanks the pins, and the lines of the index and the log, that quote what the listener may not hear.

    Line numbers stay as they are in the file.
    """
    vault = catalog.vault
    if vault.listener.is_user:
        return note
    is_list = note.path.startswith((MEMORY, SYSTEM)) or note.path.endswith("INDEX.local.md")
    pins = {item.line: item for item in note.items if item.remark.kind == "pin"}
    lines = note.text.split("\n")
    for link in note.links:
        if not is_list and link.line not in pins:
            continue
        paths = [path for path in catalog.resolve(link.target, note.path) if path.endswith(".md")]
        shares = {vault.listener.share_of(standing_of(vault.read(path))) for path in paths}
        is_pin = is_made_by_akm(lines[link.line - 1].rpartition("^")[2])
        is_gone = not paths and note.path.startswith(SYSTEM)  # nothing tells whose it was
        if "nothing" in shares or ("name" in shares and is_pin) or is_gone:
            lines[link.line - 1] = ""
    return Note(note.path, "\n".join(lines))
