"""Finding the vault paths and wikilinks that lead nowhere, and where their notes went."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from akm.adapters.import_record import ImportRecord, entry_key
from akm.changes.files import real
from akm.config import expand
from akm.drift.machine import Machine
from akm.drift.native import NativeText
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.runtimes.entries import entries_of
from akm.text import markdown
from akm.text.decoding import decode, fold
from akm.text.links import Link, links_in
from akm.validation.references import has_anchor
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import MEMORY, NOTE_FOLDERS, SYSTEM
from akm.vault.note import Note, stem_of

_FOLDERS = "|".join((*NOTE_FOLDERS, SYSTEM))
# A note's path from the top of a vault, such as `20-knowledge/tools/git.md#^dd407b`.
_PATH = re.compile(
    rf"(?<![\w-])(?P<path>(?:{_FOLDERS})/(?! )(?:[^\n`\"'<>|*{{}}\[\](),] ?){{1,200}}?\.md)"
    r"(?:#(?P<anchor>\^[\w-]+))?"
)
# The absolute folder that stands right before such a path.
_ROOT = re.compile(r"(?<![^\s`\"'(<])(?:~|[A-Za-z]:)?/[^\s`\"'()<>]*$")
_LONGEST_ROOT = 300  # characters


@dataclass(frozen=True)
class DeadLink:
    """A link that leads nowhere. If `mended` is known, it replaces the text from `start` to `end`."""

    line: int
    start: int
    end: int
    written: str
    mended: str | None

    def finding(self, path: str, runtime: str | None) -> Finding:
        """Reports this link as a problem of the file at `path`."""
        advice = "point it at the right note, or remove it"
        if runtime is None:  # validate's words for a pin, so that accepting it there holds here too
            advice = "point it at its body, or remove it"
        fix = None
        if self.mended:
            advice = f"it is now {self.mended}"
            fix = "akm audit --fix"
        message = f"{self.written} leads nowhere; {advice}"
        return report("pointer-broken", message, path, self.line, runtime=runtime, fix=fix)


def trace_dead_pins(machine: Machine) -> Iterator[Finding]:
    """Reports each pin that leads nowhere, with the new name of its note if that was renamed."""
    for path in sorted(machine.catalog.listing.notes):
        if path.startswith(MEMORY):
            for link in dead_links(machine.catalog, machine.vault.read_listed(path).text):
                yield link.finding(path, None)


def check_runtime_links(machine: Machine) -> Iterator[Finding]:
    """Reports each link from a runtime's own files into the vault that leads nowhere.

    A wikilink that was never meant for the vault is only worth knowing of, and is no error.
    """
    record = ImportRecord.load(machine.files, machine.vault.root)
    for native in machine.natives:
        for link in dead_links_in_native(machine, native, native.text):
            finding = link.finding(str(native.file.path), native.runtime.label)
            if _is_runtimes_own(link, native, record):
                yield replace(finding, severity="info")
            else:
                yield finding


def _is_runtimes_own(link: DeadLink, native: NativeText, record: ImportRecord) -> bool:
    """Tells whether a dead wikilink is the runtime's own affair, and no pointer into the vault.

    A page of memory may link to pages that are still to be written. An entry that an import has
    seen had its links before the vault had its text.
    """
    if link.mended or "[[" not in link.written or not native.is_memory:
        return False
    if native.file.form == "whole":
        return True
    seen = {*record.imported, *record.kept, *record.skipped}
    for entry in entries_of(native.text, native.file):
        if entry.line <= link.line <= entry.last_line:
            return entry_key(native.file.path, entry.text) in seen
    return False


def dead_links_in_native(machine: Machine, native: NativeText, text: str) -> list[DeadLink]:
    """Finds the dead links in the `text` of a runtime's file, which may link to its neighbours."""
    neighbours = machine.stems_by_runtime[native.runtime.label]
    return dead_links(machine.catalog, native.without_examples(text), neighbours)


def dead_links(catalog: Catalog, text: str, neighbours: Collection[str] = ()) -> list[DeadLink]:
    """Finds the dead paths and wikilinks in a text, in order. One to a `neighbours` stem is alive."""
    found = [*_dead_paths(catalog, text), *_dead_wikilinks(catalog, text, neighbours)]
    return sorted(found, key=lambda link: link.start)


def leads_nowhere(catalog: Catalog, link: Link) -> bool:
    """Tells whether a wikilink names a note or an item that the vault does not have."""
    if not link.wiki:
        return False
    found = catalog.resolve(link.target)
    return not found or not has_anchor(catalog, found[0], link.anchor)


def repointed(text: str, links: list[DeadLink]) -> str:
    """Returns the text with each dead link mended whose note was found."""
    for link in reversed(links):
        if link.mended:
            text = text[: link.start] + link.mended + text[link.end :]
    return text


def _dead_wikilinks(catalog: Catalog, text: str, neighbours: Collection[str]) -> Iterator[DeadLink]:
    """Yields a text's wikilinks that lead nowhere, each with its new target if that is known."""
    for link in links_in(text):
        if fold(stem_of(link.target)) in neighbours or not leads_nowhere(catalog, link):
            continue
        mended = None
        found = catalog.resolve(link.target)
        if found:
            moved = _new_place_of_item(catalog, found[0], link.anchor)
        else:
            moved = _new_place(catalog, link.target)
        if moved:
            mended = catalog.link_target(moved)
        yield DeadLink(link.line, link.start, link.end, link.spelled, mended)


def _dead_paths(catalog: Catalog, text: str) -> Iterator[DeadLink]:
    """Yields the vault paths in a text that lead nowhere, leaving out those in code blocks."""
    root = catalog.vault.root
    prose = markdown.without_code_blocks(text)
    for match in _PATH.finditer(prose):
        before = prose[max(0, match.start() - _LONGEST_ROOT) : match.start()]
        if before.endswith("[["):
            continue
        named_root = _ROOT.search(before)
        if named_root is None and before.endswith("/") and " " not in str(root):
            continue  # a relative path in some other tree
        is_spelled_out = before.endswith(f"{root.as_posix()}/")
        if named_root and not is_spelled_out and real(expand(named_root[0])) != root:
            link = _dead_under_other_root(catalog, text, match, named_root[0])
        else:
            link = _dead_in_this_vault(catalog, text, match)
        if link:
            yield link


def _dead_in_this_vault(catalog: Catalog, text: str, match: re.Match[str]) -> DeadLink | None:
    """Returns the matched path as a dead link if its note or its item is gone."""
    path = match["path"]
    anchor = match["anchor"] or ""
    if not (catalog.vault.root / path).exists():
        moved = _new_place(catalog, path)
    elif has_anchor(catalog, path, anchor):
        return None
    else:
        moved = _new_place_of_item(catalog, path, anchor)
    line = markdown.line_at(text, match.start())
    return DeadLink(line, match.start(), match.end("path"), match[0], moved)


def _dead_under_other_root(
    catalog: Catalog, text: str, match: re.Match[str], other_root: str
) -> DeadLink | None:
    """Returns the matched path as a dead link if its file is gone and this vault has the note.

    That happens when the vault has moved. Any other path outside the vault is none of akm's business.
    """
    path = match["path"]
    if (expand(other_root) / path).exists():
        return None
    moved = _new_place(catalog, path)
    if moved is None:
        return None
    line = markdown.line_at(text, match.start())
    start = match.start() - len(other_root)
    mended = (catalog.vault.root / moved).as_posix()
    return DeadLink(line, start, match.end("path"), other_root + path, mended)


def _new_place_of_item(catalog: Catalog, path: str, anchor: str) -> str | None:
    """Finds the list that an item went to when its audience changed."""
    now = catalog.where_the_item_is(Address(path, anchor))
    if now.path == path:
        return None
    return now.path


def _new_place(catalog: Catalog, old: str) -> str | None:
    """Finds where a note went: by its name or alias, or else by the text that git last saw in it."""
    stem = stem_of(old)
    found = catalog.resolve(stem)
    if len(found) == 1:
        return found[0]
    from akm.vault.history import History

    try:
        with History(catalog.vault.root) as history:
            last_version = history.last_version_of(f"{stem}.md") or b""
            body = Note(old, decode(last_version).text).body
    except AkmError:
        return None
    if not body.strip():
        return None
    return next((holder.path for holder in catalog.holders(body)), None)
