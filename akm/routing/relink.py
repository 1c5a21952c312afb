"""Keeping links true when a note or an item moves: in notes, other Markdown files and canvases."""

import posixpath
from dataclasses import dataclass, field

from akm.text import canvas
from akm.text.decoding import fold
from akm.text.links import Link, retarget
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import SOURCES, SYSTEM
from akm.vault.lists import LISTS, SAID_AGAIN
from akm.vault.note import stem_of


@dataclass
class Inbound:
    """The links that lead to a note or an item, as targets and anchors by the file they are in."""

    links: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    in_sources: list[str] = field(default_factory=list)  # no command edits those


def linking_to(edit: VaultEdit, old: Address) -> Inbound:
    """Finds all links that lead to a note or an item. Call this before it moves."""
    catalog = edit.catalog
    inbound = Inbound()
    rules = (
        p for p in catalog.listing.others if posixpath.dirname(p) == SYSTEM and p.endswith(".md")
    )
    unlinked = set(LISTS) - {SAID_AGAIN}
    others = (path for path in (*catalog.outsiders, *rules) if path not in unlinked)
    readable = {path for path in others if not edit.vault.read(path).unreadable}
    for path in sorted({source for source, _ in catalog.backlinks(old.path)} | readable):
        note = edit.note(path)
        links = canvas.links_in(note.text) if canvas.is_canvas(path) else note.links
        written = {
            (link.target, link.anchor)
            for link in links
            if old.anchor in ("", link.anchor) and catalog.resolve(link.target, path) == [old.path]
        }
        if written and (path.startswith(SOURCES) or note.layer == "source"):
            inbound.in_sources.append(path)
        elif written:
            inbound.links[path] = written
    return inbound


def repoint(edit: VaultEdit, inbound: Inbound, old: Address, new: Address) -> None:
    """Sends the links that `linking_to` found to the new place."""
    for source, written in inbound.links.items():
        if edit.exists(source):
            _repoint_in(edit, source, written, old, new)
        elif source != old.path or not new.anchor:  # the note that has moved links to itself
            _repoint_in(edit, new.path, written, old, new)


def left_behind(edit: VaultEdit, inbound: Inbound, new: Address) -> list[str]:
    """Tells the user of each source whose link has stopped leading to the note."""
    return [
        f"{path} still links to the old name or place: a source is never edited."
        for path in inbound.in_sources
        if not any(
            edit.catalog.files.resolve(link.target, path) == [new.path]
            for link in edit.note(path).links
        )
    ]


def rebase(edit: VaultEdit, old: str, new: str) -> None:
    """Mends the relative links in a note that has moved to another folder."""

    def moved(link: Link) -> str | None:
        led = edit.catalog.resolve(link.target, old)
        was_relative = not link.wiki or edit.catalog.resolve(link.target, new) != led
        if len(led) != 1 or not was_relative or link.target.startswith("/"):
            return None
        if link.wiki:
            return led[0].removesuffix(".md")
        return _relative(led[0], new)

    if posixpath.dirname(old) != posixpath.dirname(new) and edit.note(new).layer != "source":
        edit.write(new, retarget(edit.text(new), moved, lambda link: "/" not in link.target))


def _repoint_in(
    edit: VaultEdit, path: str, written: set[tuple[str, str]], old: Address, new: Address
) -> None:
    """Rewrites in one file the links that are spelled as in `written`, so that they lead to `new`."""
    target = edit.catalog.link_target(new.path)
    if old.anchor or new.anchor:
        target += f"#{new.anchor}"

    def moved(link: Link) -> str | None:
        if (link.target, link.anchor) not in written:
            return None
        if link.is_card:
            return new.path
        if link.wiki:
            return target
        return _relative(new.path, path)

    def is_alias(link: Link) -> bool:
        return fold(stem_of(link.target)) not in (fold(stem_of(old.path)), fold(stem_of(new.path)))

    if canvas.is_canvas(path):
        edit.write(path, canvas.retarget(edit.text(path), moved, is_alias))
    else:
        edit.write(path, retarget(edit.text(path), moved, is_alias))


def _relative(path: str, source: str) -> str:
    """Spells `path` relative to the folder of the file `source`, as a link in that file needs."""
    return posixpath.relpath(path, posixpath.dirname(source) or ".")
