"""`akm show`: a note, one section or one item, with what links to it."""

import os
import re
from dataclasses import dataclass

from akm.errors import AkmError, RefusedError
from akm.text import markdown
from akm.text.secrets import mask
from akm.vault.cache.usage import Usage
from akm.vault.catalog import Address, Catalog
from akm.vault.context import personal_paths
from akm.vault.layers import SYSTEM
from akm.vault.listing import scan_all
from akm.vault.note import Note
from akm.vault.resolver import Resolver
from akm.vault.template import ROUTER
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


def show(vault: Vault, reference: str, *, shared: bool = False) -> Shown:
    catalog = Catalog(vault)
    address = _find(catalog, reference)
    hidden = personal_paths(vault) if shared else ()
    is_open = address.path in catalog.listing.notes and not address.path.startswith(hidden)
    if shared and not is_open and address.path not in (ROUTER, f"{SYSTEM}/LOOP.md"):
        raise RefusedError("personal", "That note may be personal, and others can read this chat.")
    Usage(vault.root).count([mask(str(Address.of_item(address.path, address.item)))])
    stored = (vault.read_listed if os.path.isabs(address.path) else vault.read)(address.path)
    if stored.unreadable:
        raise AkmError("note-unreadable", f"{address.path} cannot be shown: {stored.unreadable}.")
    note = Note(address.path, mask(stored.text))
    first, last = _lines_of(note, address.anchor) if address.anchor else (1, None)
    text = "\n".join(note.text.split("\n")[first - 1 : last])
    return Shown(
        note.path,
        first,
        text,
        [
            Backlink(*link)
            for link in catalog.backlinks(note.path)
            if not link[0].startswith(hidden)
        ],
    )


def _find(catalog: Catalog, reference: str) -> Address:
    """In the vault, or else among the notes that are read in place."""
    try:
        return catalog.find(reference)
    except AkmError as error:
        name, _, anchor = reference.strip("[] ").partition("#")
        outside = (
            filter(os.path.isabs, scan_all(catalog.vault.root).notes)
            if error.code == "note-not-found"
            else []
        )
        if found := Resolver(outside).resolve(name.lstrip("/")):
            if len(found) > 1:
                raise AkmError(
                    "note-ambiguous", f"`{name}` could be {' or '.join(found[:5])}. Give its path."
                ) from None
            return Address(found[0], anchor)
        raise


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
