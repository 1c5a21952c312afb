"""The index: `99-system/INDEX.md`, and a file per folder once the root outgrows its budget."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from akm.changes.changeset import ChangeSet
from akm.secrets import mask
from akm.text import gist
from akm.text.decoding import fold
from akm.text.frontmatter import render
from akm.text.links import link_key, retarget, wikilink
from akm.text.markdown import without_code_blocks
from akm.vault.catalog import Catalog
from akm.vault.layers import (
    ARCHIVE,
    INBOX,
    LAYERS,
    NOTE_FOLDERS,
    OUTPUTS,
    SOURCES,
    SYSTEM,
    layer_at,
    top_folder,
)

FOLDER_INDEX = "INDEX.local.md"
ROOT_INDEXES = (f"{SYSTEM}/INDEX.md", f"{SYSTEM}/{FOLDER_INDEX}")
INDEX_FILES = (*ROOT_INDEXES, *(f"{folder}/{FOLDER_INDEX}" for folder in NOTE_FOLDERS))
BUDGET = 8000

ENTRY = re.compile(r"^[-*+] +\[\[([^\[\]|#\n]{1,400}+)[^\[\]\n]{0,400}+\]\].*", re.MULTILINE)
_FOLDER = re.compile(r"(?<![\w/-])\d\d-[a-z]+/(?:[^\s/`\[\]()|]{1,200}+/)*+(?![\w.*<{-])")
_OTHER_BULLET = re.compile(r"^[ \t]*+[-*+|] (?!\[\[[^/\]\n]*+\]\]).*+", re.MULTILINE)


@dataclass(frozen=True)
class IndexEntry:
    target: str
    line: int
    text: str


def entries_in(text: str) -> Iterator[IndexEntry]:
    """The lines that begin with a link to a note."""
    for number, line in enumerate(without_code_blocks(text).split("\n"), 1):
        if match := ENTRY.match(line):
            yield IndexEntry(match[1].strip(), number, line)


def folders_in(text: str) -> set[str]:
    """The directories that an index lists. Each covers all that is below it."""
    lines = _OTHER_BULLET.findall(without_code_blocks(text))
    return {match[0] for line in lines if (match := _FOLDER.search(line, 0, 300))}


class Index:
    """Edits to the index files. `flush` hands them to the ChangeSet."""

    def __init__(self, changes: ChangeSet, catalog: Catalog) -> None:
        self._changes, self._catalog = changes, catalog
        self._root, self._settings = catalog.vault.root, catalog.vault.settings
        self._main = f"{SYSTEM}/{self._settings.index}"
        self._texts: dict[str, str] = {}
        self._edited: set[str] = set()
        self._folders: set[str] | None = None
        self._new: dict[str, dict[str, list[str]]] = {}  # lines that wait, by file and folder
        self._linked: dict[str, set[str]] = {}

    def add(self, path: str, description: str, *, remark: str | None = None) -> None:
        """`remark` is what stood after the link on an earlier line for this note."""
        target, folder = self._catalog.link_target(path), top_folder(path)
        summary = gist.shorten(gist.plain(mask(description)), 160)
        line = f"- {wikilink(target)}{remark or f' — {summary}'}"
        own = f"{folder}/{FOLDER_INDEX}"
        if any(target in self._targets(file) for file in (*ROOT_INDEXES, own)):
            return
        file = own if path.startswith(tuple(self._listed_folders())) else self._main
        if file == self._main or self._texts[own]:
            self._new.setdefault(file, {}).setdefault(folder, []).append(line)
            self._linked[file].add(target)
            self._edited.add(file)

    def remove(self, path: str) -> str | None:
        """Call this while the catalog still knows the note. Returns the remark on its line."""
        stem, remark = link_key(path).rpartition("/")[2], None
        for file in (*ROOT_INDEXES, f"{top_folder(path)}/{FOLDER_INDEX}"):
            entries = (e for e in entries_in(self._text(file)) if link_key(e.target).endswith(stem))
            own = [entry for entry in entries if self._catalog.resolve(entry.target) == [path]]
            remark = remark or next((entry.text.partition("]]")[2] for entry in own), None)
            self.drop(file, {entry.line for entry in own})
        return remark

    def drop(self, file: str, numbers: set[int]) -> None:
        if numbers:
            lines = enumerate(self._text(file).split("\n"), 1)
            self._set(file, "\n".join(line for number, line in lines if number not in numbers))

    def retarget(self, path: str, target: str) -> None:
        """Point the links in hand-written lines at a note's new name."""
        stem = link_key(path).rpartition("/")[2]
        for file in (file for file in INDEX_FILES if stem in fold(self._text(file))):
            text = retarget(
                self._text(file),
                lambda link: (
                    target
                    if link.wiki
                    and link_key(link.target).endswith(stem)
                    and self._catalog.resolve(link.target) == [path]
                    else None
                ),
            )
            self._set(file, text)

    def flush(self) -> None:
        if self._edited and self._settings.split_index:
            self.split()
        for file in sorted(self._edited):
            self.add_header(file)
            self._changes.write_text(self._root / file, self._text(file))
        self._edited.clear()

    def add_header(self, file: str) -> None:
        """The public format's lint takes a folder's index for a note, and so wants a note's header."""
        folder, text = top_folder(file), self._text(file)
        if folder in (SYSTEM, INBOX, SOURCES, OUTPUTS) or not text.startswith(f"# {folder}\n"):
            return
        layer, today = layer_at(file) or LAYERS["action"], date.today().isoformat()
        fields = {
            "description": f"The index of {folder}/.",
            "akmLayer": layer.name,
            "akmType": layer.types[0],
            "trustLevel": "deprecated" if folder == ARCHIVE else "unverified",
            **dict.fromkeys(("date created", "date modified"), today),
        }
        self._set(file, f"{render(fields)}\n{text}")

    def split(self) -> None:
        """Move the largest folders' lines to their own index, until the root fits its budget."""
        if self._size() < BUDGET:
            return
        by_folder: dict[str, list[tuple[str, str]]] = {}
        for file in ROOT_INDEXES:
            for entry in entries_in(self._text(file)):
                folders = set(map(top_folder, self._catalog.resolve(entry.target)))
                if len(folders) == 1 and folders <= set(NOTE_FOLDERS):
                    by_folder.setdefault(folders.pop(), []).append((file, entry.text))
        for folder in sorted(by_folder, key=lambda f: (-sum(len(t) for _, t in by_folder[f]), f)):
            if self._size() >= BUDGET:
                self._move_out(folder, by_folder[folder])

    def _move_out(self, folder: str, entries: list[tuple[str, str]]) -> None:
        own = f"{folder}/{FOLDER_INDEX}"
        moved: list[str] = []
        for file in ROOT_INDEXES:
            leaving = {text for source, text in entries if source == file}
            kept: list[str] = []
            moving = False
            for line in self._text(file).split("\n"):
                moving = line in leaving or (moving and line.startswith((" ", "\t")))
                (moved if moving else kept).append(line)
            self._set(file, "\n".join(kept))
        before = self._text(own) or f"# {folder}\n\n"
        self._set(own, "\n".join([before.removesuffix("\n"), *moved, ""]))
        if f"{folder}/" not in self._listed_folders():
            line = f"- `{folder}/` — `{own}`"
            self._set(self._main, _under_heading(self._text(self._main), folder, line))
            self._folders = None

    def _listed_folders(self) -> set[str]:
        if self._folders is None:
            self._folders = {f for file in ROOT_INDEXES for f in folders_in(self._text(file))}
        return self._folders

    def _size(self) -> int:
        return sum(len(self._text(file)) for file in ROOT_INDEXES)

    def _text(self, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = self._changes.text(self._root / file)
        for folder, lines in self._new.pop(file, {}).items():
            text, added = self._texts[file], "\n".join(lines)
            at_end = text.removesuffix("\n") + f"\n{added}\n"
            self._texts[file] = (
                _under_heading(text, folder, added) if file == self._main else at_end
            )
        return self._texts[file]

    def _targets(self, file: str) -> set[str]:
        if file not in self._linked:
            self._linked[file] = set(re.findall(r"\[\[([^\[\]\n]++)\]\]", self._text(file)))
        return self._linked[file]

    def _set(self, file: str, text: str) -> None:
        if text != self._text(file):
            self._texts[file] = text
            self._linked.pop(file, None)
            self._edited.add(file)


def _under_heading(text: str, folder: str, line: str) -> str:
    """Add a line at the end of the folder's section, which is made in its place if need be."""
    text = (text or "# Index").removesuffix("\n") + "\n"
    headings = list(re.finditer(r"\n#{1,2} +`?(.*)", text))
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if heading[1].startswith(folder):
            end = len(text[: following.start() if following else None].rstrip("\n"))
            gap = "\n\n" if end <= heading.end() else "\n"
            return f"{text[:end]}{gap}{line}{text[end:]}"
    later = (h.start() for h in headings if h[1].startswith(NOTE_FOLDERS) and h[1] > folder)
    place = next(later, len(text))
    return f"{text[:place]}\n## {folder}\n\n{line}\n{text[place:]}"
