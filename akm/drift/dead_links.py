"""Pointers alive? Vault paths and wikilinks that lead nowhere, and where their notes went."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from akm.changes.files import real
from akm.config import expand
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.text import markdown
from akm.text.decoding import decode, fold
from akm.text.links import links_in
from akm.validation.references import has_anchor
from akm.vault.catalog import Catalog
from akm.vault.layers import NOTE_FOLDERS, SYSTEM
from akm.vault.note import Note, stem_of

_FOLDERS = "|".join((*NOTE_FOLDERS, SYSTEM))
_PATH = re.compile(
    rf"(?<![\w-])(?P<path>(?:{_FOLDERS})/(?! )(?:[^\n`\"'<>|*{{}}\[\](),] ?){{1,200}}?\.md)"
    r"(?:#(?P<anchor>\^[\w-]+))?"
)
_PREFIX = re.compile(r"(?<![^\s`\"'(<])(?:~|[A-Za-z]:)?/[^\s`\"'()<>]*$")


@dataclass(frozen=True)
class DeadLink:
    """`start` and `end` span what must be replaced by `mended`, where that is known."""

    line: int
    start: int
    end: int
    written: str
    mended: str | None

    def finding(self, path: str, runtime: str | None) -> Finding:
        hint = f"it is now {self.mended}" if self.mended else "point it at its body, or remove it"
        fix = "akm audit --fix" if self.mended else None
        message = f"{self.written} leads nowhere; {hint}"
        return report("pointer-broken", message, path, self.line, runtime=runtime, fix=fix)


def dead_links(catalog: Catalog, text: str, neighbours: Collection[str] = ()) -> list[DeadLink]:
    """`neighbours` are the stems of a runtime's own pages, which may link to each other."""
    found = [*_dead_paths(catalog, text), *_dead_wikilinks(catalog, text, neighbours)]
    return sorted(found, key=lambda link: link.start)


def repointed(text: str, links: list[DeadLink]) -> str:
    for link in reversed(links):
        if link.mended:
            text = text[: link.start] + link.mended + text[link.end :]
    return text


def _dead_wikilinks(catalog: Catalog, text: str, neighbours: Collection[str]) -> Iterator[DeadLink]:
    for link in links_in(text):
        if not link.wiki or fold(stem_of(link.target)) in neighbours:
            continue
        found = catalog.resolve(link.target)
        if not found or not has_anchor(catalog, found[0], link.anchor):
            moved = None if found else _new_place(catalog, link.target)
            mended = moved and catalog.link_target(moved)
            yield DeadLink(link.line, link.start, link.end, link.spelled, mended)


def _dead_paths(catalog: Catalog, text: str) -> Iterator[DeadLink]:
    root, prose = catalog.vault.root, markdown.without_code_blocks(text)
    for match in _PATH.finditer(prose):
        path, start = match["path"], match.start()
        before = prose[max(0, start - 300) : start]
        prefix = _PREFIX.search(before)
        elsewhere = (
            prefix
            and not before.endswith(f"{root.as_posix()}/")
            and real(expand(prefix[0])) != root
        )
        if before.endswith("[[") or (before.endswith("/") and not prefix and " " not in str(root)):
            continue  # a wikilink, or a path in some other tree
        if prefix and elsewhere:
            gone = not (expand(prefix[0]) / path).exists()
            if (
                moved := _new_place(catalog, path) if gone else None
            ):  # under a root that the vault had
                mended = (root / moved).as_posix()
                line = markdown.line_at(text, start)
                yield DeadLink(
                    line, start - len(prefix[0]), match.end("path"), prefix[0] + path, mended
                )
        elif not (root / path).exists() or not has_anchor(catalog, path, match["anchor"] or ""):
            moved = None if (root / path).exists() else _new_place(catalog, path)
            yield DeadLink(markdown.line_at(text, start), start, match.end("path"), match[0], moved)


def _new_place(catalog: Catalog, old: str) -> str | None:
    """By its name or alias; for a note renamed by hand, by the text that git last saw in it."""
    stem = stem_of(old)
    if len(found := catalog.resolve(stem)) == 1:
        return found[0]
    from akm.vault.history import History

    try:
        with History(catalog.vault.root) as history:
            body = Note(old, decode(history.last_version_of(f"{stem}.md") or b"").text).body
    except AkmError:
        return None
    holders = catalog.holders(body) if body.strip() else []
    return holders[0].path if holders else None
