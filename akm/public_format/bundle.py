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


def check_bundle(root: Path) -> Iterator[Finding]:
    folder = Folder(root)
    names = set(folder.notes())
    if _INDEX not in names:
        yield report("format-invalid", "a bundle starts with this file; add it", root / _INDEX)
    elif not folder.is_bundle:
        yield report("format-invalid", "its header has no `okf_version`", root / _INDEX)
    concepts = {name for name in names if posixpath.basename(name) not in (_INDEX, "log.md")}
    for name in sorted(names):
        try:
            text = folder.text(name)
        except AkmError as error:
            yield report("format-invalid", error.message, root / name)
            continue
        yield from _header(text, root / name) if name in concepts else ()
        for link in (link for link in links_in(text) if not link.wiki):
            if not (
                root / posixpath.join(posixpath.dirname(name), link.target).lstrip("/")
            ).exists():
                yield report(
                    "link-broken",
                    f"the link to {link.target} leads nowhere",
                    root / name,
                    link.line,
                )
    for place in sorted(set(map(posixpath.dirname, concepts)) - {""}):
        if f"{place}/{_INDEX}" not in names:
            yield report("index-missing", f"this folder has no {_INDEX}", root / place)


def _header(text: str, path: Path) -> Iterator[Finding]:
    if not (fields := foreign_fields(text)):
        yield report("format-invalid", "it has no header that can be read", path)
        return
    for key in (key for key in ("type", "title", "description") if not fields.get(key)):
        yield report(
            "format-invalid",
            f"its header has no `{key}`",
            path,
            severity=None if key == "type" else "warning",
        )
    if not isinstance(fields.get("tags", []), list):
        yield report("format-invalid", "`tags` must be a list", path, severity="warning")
