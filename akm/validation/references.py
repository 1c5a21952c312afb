"""The checks that span notes: links, pointers, names and the index."""

import posixpath
import re
from collections.abc import Iterator

from akm.findings import Finding, report
from akm.text.links import link_key
from akm.text.markdown import without_code_blocks
from akm.validation.notes import FIX
from akm.vault.catalog import Catalog
from akm.vault.index import INDEX_FILES, ROOT_INDEXES, entries_in, folders_in
from akm.vault.layers import ARCHIVE, INBOX, MEMORY, SOURCES, is_live
from akm.vault.note import is_conflict_copy

_TARGET = re.compile(r"\[\[([^\[\]|#\n]{1,400}+)")
_UNCHECKED = (SOURCES, INBOX, ARCHIVE)


def check_links(catalog: Catalog) -> Iterator[Finding]:
    by_stem = catalog.by_stem
    doubtful = [key for key in catalog.link_keys() if len(by_stem.get(key, ())) != 1]
    for key in doubtful:
        for path, line, target, wiki in catalog.links(key):
            if not path.startswith(_UNCHECKED) and not is_conflict_copy(path):
                check = _check_wikilink if wiki else _check_file_link
                yield from check(catalog, path, line, target)


def _check_wikilink(catalog: Catalog, path: str, line: int, target: str) -> Iterator[Finding]:
    found = catalog.resolve(target, path)
    if not found and not path.startswith(MEMORY):  # there it is a broken pointer
        yield report("link-broken", f"[[{target}]] leads nowhere", path, line)
    elif len(found) > 1:
        message = f"[[{target}]] could be {' or '.join(found[:3])}; link by path"
        yield report("link-ambiguous", message, path, line)
    elif found and not catalog.files.resolve(target, path):
        better = f"[[{catalog.link_target(found[0])}|{target}]]"
        message = f"[[{target}]] is only an alias or a title, which Obsidian does not follow; write {better}"
        yield report("link-alias", message, path, line, fix=FIX)


def _check_file_link(catalog: Catalog, path: str, line: int, target: str) -> Iterator[Finding]:
    """Only one to a note in the vault. Others may lead to a project's files, or anywhere."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    in_vault = target.lower().endswith(".md") and not beside.startswith(("/", "../"))
    if in_vault and target[0] != "~" and not catalog.files.resolve(target, path):
        yield report("link-broken", f"the link to {target} leads nowhere", path, line)


def check_pins(catalog: Catalog) -> Iterator[Finding]:
    for path in sorted(p for p in catalog.listing.notes if p.startswith(MEMORY)):
        for link in [] if is_conflict_copy(path) else catalog.vault.read_listed(path).links:
            found = catalog.resolve(link.target, path)
            if link.wiki and (not found or not has_anchor(catalog, found[0], link.anchor)):
                message = f"{link.spelled} leads nowhere; point it at its body, or remove it"
                yield report("pointer-broken", message, path, link.line)


def has_anchor(catalog: Catalog, path: str, anchor: str) -> bool:
    """A missing heading still opens the right note. A missing item is another matter."""
    if not anchor.startswith("^"):
        return True
    note = catalog.vault.read(path)
    return bool(note.unreadable or re.search(rf"{re.escape(anchor)}(?![\w-])", note.text))


def check_stems(catalog: Catalog) -> Iterator[Finding]:
    for paths in catalog.by_stem.values():
        if len(paths) > 1 and paths[0] in catalog.listing.notes:
            own = sorted(p for p in paths if p in catalog.listing.notes and "/_archive/" not in p)
            for path in own[1:]:
                message = f"{own[0]} has the same name; rename one with `akm mv`"
                yield report("stem-duplicate", message, path)


def check_index(catalog: Catalog) -> Iterator[Finding]:
    by_stem = catalog.by_stem
    texts = {file: catalog.vault.read(file).text for file in INDEX_FILES}
    listed: set[str] = set()
    for file, text in texts.items():
        keys = set(_TARGET.findall(link_key(without_code_blocks(text))))
        doubtful = {key for key in keys if len(by_stem.get(key, ())) != 1}
        listed.update(by_stem[key][0] for key in keys - doubtful)
        resolved = {key: catalog.resolve(key.strip().removesuffix("\\")) for key in doubtful}
        listed.update(path for paths in resolved.values() for path in paths)
        for entry in entries_in(text) if not all(resolved.values()) else ():
            if not catalog.resolve(entry.target):
                message = f"[[{entry.target}]] is listed, and there is no such note"
                yield report("index-stale", message, file, entry.line, fix=FIX)
    folders = tuple(folder for file in ROOT_INDEXES for folder in folders_in(texts[file]))
    unlisted = catalog.listing.secret_names | catalog.kept_notes()  # on purpose
    for path in catalog.listing.notes.keys() - listed - unlisted:
        covered = path.startswith(folders) or any(path in texts[file] for file in ROOT_INDEXES)
        if is_live(path) and not covered and not is_conflict_copy(path):
            yield report("index-missing", "it is not in the index", path, fix=FIX)
