"""Checking an Open Knowledge Format bundle, of version 0.1 or 0.2."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from akm.errors import AkmError
from akm.findings import Finding, report
from akm.importing.notes_folder import Folder
from akm.text.frontmatter import foreign_fields
from akm.text.links import links_in

_INDEX = "index.md"
_RESERVED_NAMES = (_INDEX, "log.md")


def check_bundle(root: Path) -> Iterator[Finding]:
    """Reports a bundle's missing indexes, unreadable files, incomplete headers and broken links."""
    folder = Folder(root)
    names = set(folder.notes())
    if _INDEX not in names:
        yield report("format-invalid", "a bundle starts with this file; add it", root / _INDEX)
    elif not folder.is_bundle:
        yield report("format-invalid", "its header has no `okf_version`", root / _INDEX)
    concepts = {name for name in names if posixpath.basename(name) not in _RESERVED_NAMES}
    for name in sorted(names):
        try:
            text = folder.text(name)
        except AkmError as error:
            yield report("format-invalid", error.message, root / name)
            continue
        if name in concepts:
            yield from _check_header(text, root / name)
        yield from _check_links(text, root, name)
    subfolders = {posixpath.dirname(name) for name in concepts} - {""}
    for subfolder in sorted(subfolders):
        if f"{subfolder}/{_INDEX}" not in names:
            yield report("index-missing", f"this folder has no {_INDEX}", root / subfolder)


def _check_header(text: str, path: Path) -> Iterator[Finding]:
    """Yields a finding for a header that is missing, lacks a field, or has malformed tags."""
    fields = foreign_fields(text)
    if not fields:
        yield report("format-invalid", "it has no header that can be read", path)
        return
    if not fields.get("type"):
        yield report("format-invalid", "its header has no `type`", path)
    for key in ("title", "description"):
        if not fields.get(key):
            yield report("format-invalid", f"its header has no `{key}`", path, severity="warning")
    if not isinstance(fields.get("tags", []), list):
        yield report("format-invalid", "`tags` must be a list", path, severity="warning")


def _check_links(text: str, root: Path, name: str) -> Iterator[Finding]:
    """Reports each Markdown link of the file `name` that leads to no file. `/` is the bundle's root."""
    for link in links_in(text):
        if link.wiki:
            continue
        target = posixpath.join(posixpath.dirname(name), link.target).lstrip("/")
        if not (root / target).exists():
            message = f"the link to {link.target} leads nowhere"
            yield report("link-broken", message, root / name, link.line)
