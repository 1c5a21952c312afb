"""`akm show`: a note, one section or one item, with what links to it."""

import os
import re
from dataclasses import dataclass

from akm.errors import AkmError, RefusedError
from akm.search.heard import without_unheard
from akm.search.story import Event, story_of
from akm.secrets import mask
from akm.text import markdown
from akm.vault.audience import Listener, Origin, Standing
from akm.vault.cache.usage import Usage
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import RULE_FILES
from akm.vault.listing import scan_all
from akm.vault.lists import EXAMPLES, SET_ASIDE_FILES
from akm.vault.note import Note
from akm.vault.resolver import Resolver
from akm.vault.standing import handle_of, standing_of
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
    origin: Origin
    audience: str
    story: list[Event]


def show(vault: Vault, reference: str) -> Shown:
    catalog = Catalog(vault)
    address = _find(catalog, reference)
    stored = vault.read_anywhere(address.path)
    if stored.unreadable:
        raise AkmError("note-unreadable", f"{address.path} cannot be shown: {stored.unreadable}.")
    standing = standing_of(stored, address.item)
    if address.path not in RULE_FILES:
        _refuse_unheard(vault.listener, address.path, standing)
    Usage(vault.root).count([mask(str(Address.of_item(address.path, address.item)))])
    note = without_unheard(stored.masked, catalog)
    first, last = _lines_of(note, address.anchor) if address.anchor else (1, None)
    text = "\n".join(note.text.split("\n")[first - 1 : last])
    backlinks = [Backlink(*link) for link in catalog.backlinks(note.path) if vault.hears(link[0])]
    story = story_of(note, address, catalog)
    return Shown(note.path, first, text, backlinks, standing.origin, standing.audience, story)


def _refuse_unheard(listener: Listener, path: str, standing: Standing) -> None:
    if listener.is_user:
        return
    if path in (EXAMPLES, *SET_ASIDE_FILES):
        raise RefusedError("personal", f"{path} quotes notes of every audience. Ask the user.")
    if not listener.hears(standing):
        raise RefusedError(
            "other-project",
            "That note belongs to another project. Run this in that project's folder, "
            "or add --project NAME.",
        )


def _find(catalog: Catalog, reference: str) -> Address:
    """Looks in the vault, and then among the notes that are read in place."""
    try:
        return catalog.find(reference)
    except AkmError as error:
        if error.code != "note-not-found":
            raise
        if found := _find_in_place(catalog.vault, reference):
            return found
        if catalog.vault.listener.in_group:  # the same answer whether or not there is such a note
            message = "The user has opened no such note, and others can read this chat."
            raise RefusedError("personal", message) from None
        raise


def _find_in_place(vault: Vault, reference: str) -> Address | None:
    name, _, anchor = reference.strip("[] ").partition("#")
    paths = [path for path in scan_all(vault.root).notes if os.path.isabs(path)]
    found = Resolver(paths).resolve(name.lstrip("/"))
    found = found or [path for path in paths if handle_of(path) == name]
    anywhere = vault.heard_by(vault.listener.working_on(None))
    found = [path for path in found if anywhere.hears(path)]
    if len(found) > 1:
        message = f"`{name}` could be {' or '.join(found[:5])}. Give its path."
        raise AkmError("note-ambiguous", message) from None
    return Address(found[0], anchor) if found else None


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
