"""Keeping links true when a note or an item moves."""

import posixpath

from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import SOURCES
from akm.vault.links import Link, retarget


def linking_to(edit: VaultEdit, old: Address) -> dict[str, set[tuple[str, str]]]:
    """The targets and anchors that lead to `old`, by note. Ask before it moves."""
    found: dict[str, set[tuple[str, str]]] = {}
    for path in {source for source, _ in edit.catalog.backlinks(old.path)}:
        note = edit.note(path)
        if not path.startswith(SOURCES) and note.layer != "source":
            found[path] = {
                (link.target, link.anchor)
                for link in note.links
                if old.anchor in ("", link.anchor)
                and edit.catalog.resolve(link.target, path) == [old.path]
            }
    return found


def repoint(
    edit: VaultEdit, links: dict[str, set[tuple[str, str]]], old: Address, new: Address
) -> None:
    """Send the links that `linking_to` found to the new place."""
    target = edit.catalog.link_target(new.path)
    anchor = f"#{new.anchor}" if old.anchor or new.anchor else ""
    for source, written in links.items():
        path = source if edit.exists(source) else new.path  # a note may link to itself

        def moved(
            link: Link, path: str = path, written: set[tuple[str, str]] = written
        ) -> str | None:
            if (link.target, link.anchor) not in written:
                return None
            return target + anchor if link.wiki else _relative(new.path, path)

        if source != old.path or edit.exists(source) or not new.anchor:
            edit.write(path, retarget(edit.text(path), moved))


def rebase(edit: VaultEdit, old: str, new: str) -> None:
    """Mend the relative links in a note that has moved to another folder."""

    def moved(link: Link) -> str | None:
        led = edit.catalog.resolve(link.target, old)
        was_relative = not link.wiki or edit.catalog.resolve(link.target, new) != led
        if len(led) != 1 or not was_relative or link.target.startswith("/"):
            return None
        return led[0].removesuffix(".md") if link.wiki else _relative(led[0], new)

    if posixpath.dirname(old) != posixpath.dirname(new) and edit.note(new).layer != "source":
        edit.write(new, retarget(edit.text(new), moved))


def _relative(path: str, source: str) -> str:
    return posixpath.relpath(path, posixpath.dirname(source))
