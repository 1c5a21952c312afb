"""The checks that span notes: links, pointers, names and the index."""

import posixpath
import re
from collections.abc import Iterator

from akm.findings import Finding, report
from akm.text.links import link_key
from akm.text.markdown import without_code_blocks
from akm.validation.notes import FIX
from akm.vault.catalog import Catalog
from akm.vault.index import entries_in, folders_in
from akm.vault.layers import ARCHIVE, INBOX, MEMORY, SOURCES, is_live
from akm.vault.lists import INDEX_FILES, ROOT_INDEXES
from akm.vault.note import is_conflict_copy

_TARGET = re.compile(r"\[\[([^\[\]|#\n]{1,400}+)")
_UNCHECKED = (SOURCES, INBOX, ARCHIVE)
_CHOICES_NAMED = 3


def check_links(catalog: Catalog) -> Iterator[Finding]:
    """Reports the links that lead nowhere, to several notes, or only to an alias."""
    by_stem = catalog.by_stem
    doubtful = [key for key in catalog.link_keys() if len(by_stem.get(key, ())) != 1]
    for key in doubtful:
        for path, line, target, wiki in catalog.links(key):
            if path.startswith(_UNCHECKED) or is_conflict_copy(path):
                continue
            if wiki:
                yield from _check_wikilink(catalog, path, line, target)
            else:
                yield from _check_file_link(catalog, path, line, target)


def _check_wikilink(catalog: Catalog, path: str, line: int, target: str) -> Iterator[Finding]:
    found = catalog.resolve(target, path)
    if not found and not path.startswith(MEMORY):  # there it is a broken pointer
        yield report("link-broken", f"[[{target}]] leads nowhere", path, line)
    elif len(found) > 1:
        message = f"[[{target}]] could be {' or '.join(found[:_CHOICES_NAMED])}; link by path"
        yield report("link-ambiguous", message, path, line)
    elif found and not catalog.files.resolve(target, path) and catalog.vault.hears(found[0]):
        better = f"[[{catalog.link_target(found[0])}|{target}]]"
        message = f"[[{target}]] is only an alias or a title, which Obsidian does not follow; write {better}"
        yield report("link-alias", message, path, line, fix=FIX)


def _check_file_link(catalog: Catalog, path: str, line: int, target: str) -> Iterator[Finding]:
    """Reports a Markdown link to a missing note. A link to any other file may lead anywhere."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    in_vault = target.lower().endswith(".md") and not beside.startswith(("/", "../"))
    if in_vault and target[0] != "~" and not catalog.files.resolve(target, path):
        yield report("link-broken", f"the link to {target} leads nowhere", path, line)


def check_pins(catalog: Catalog) -> Iterator[Finding]:
    """Reports the links in the memory folder that lead to no note or item."""
    in_memory = [path for path in catalog.listing.notes if path.startswith(MEMORY)]
    for path in sorted(in_memory):
        if is_conflict_copy(path):
            continue
        for link in catalog.vault.read_listed(path).links:
            found = catalog.resolve(link.target, path)
            if link.wiki and (not found or not has_anchor(catalog, found[0], link.anchor)):
                message = f"{link.spelled} leads nowhere; point it at its body, or remove it"
                yield report("pointer-broken", message, path, link.line)


def has_anchor(catalog: Catalog, path: str, anchor: str) -> bool:
    """Says whether a note has the item that a link names.

    A heading always counts as there, since the link still opens the right note without it.
    """
    if not anchor.startswith("^"):
        return True
    note = catalog.vault.read(path)
    return bool(note.unreadable or re.search(rf"{re.escape(anchor)}(?![\w-])", note.text))


def check_stems(catalog: Catalog) -> Iterator[Finding]:
    """Reports each note that has the same file name as another."""
    notes = catalog.listing.notes
    for paths in catalog.by_stem.values():
        if len(paths) > 1 and paths[0] in notes:
            own = sorted(path for path in paths if path in notes and "/_archive/" not in path)
            for path in own[1:]:
                message = f"{own[0]} has the same name; rename one with `akm mv`"
                yield report("stem-duplicate", message, path)


def check_index(catalog: Catalog) -> Iterator[Finding]:
    """Reports the index's lines that have no note, and the live notes that have no line."""
    texts = {file: catalog.vault.read(file).text for file in INDEX_FILES}
    listed: set[str] = set()
    for file, text in texts.items():
        paths, has_dead_link = _listed_in(catalog, text)
        listed |= paths
        if has_dead_link:
            yield from _check_entries(catalog, file, text)
    root_texts = [texts[file] for file in ROOT_INDEXES]
    listed_folders = tuple(folder for text in root_texts for folder in folders_in(text))
    left_out_on_purpose = catalog.listing.secret_names | catalog.limited_notes.keys()
    for path in catalog.listing.notes.keys() - listed - left_out_on_purpose:
        is_covered = path.startswith(listed_folders) or any(path in text for text in root_texts)
        if is_live(path) and not is_covered and not is_conflict_copy(path):
            yield report("index-missing", "it is not in the index", path, fix=FIX)


def _listed_in(catalog: Catalog, index_text: str) -> tuple[set[str], bool]:
    """Returns the notes that an index links to, and whether any of its links leads nowhere."""
    by_stem = catalog.by_stem
    listed: set[str] = set()
    has_dead_link = False
    for key in set(_TARGET.findall(link_key(without_code_blocks(index_text)))):
        paths = by_stem.get(key, [])
        if len(paths) != 1:
            paths = catalog.resolve(key.strip().removesuffix("\\"))
        if not paths:
            has_dead_link = True
        listed.update(paths)
    return listed, has_dead_link


def _check_entries(catalog: Catalog, file: str, text: str) -> Iterator[Finding]:
    """Reports each entry of one index file that has no note."""
    for entry in entries_in(text):
        if not catalog.resolve(entry.target):
            message = f"[[{entry.target}]] is listed, and there is no such note"
            yield report("index-stale", message, file, entry.line, fix=FIX)
