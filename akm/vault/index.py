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
from akm.text.links import Link, link_key, retarget, wikilink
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
from akm.vault.lists import FOLDER_INDEX, INDEX_FILES, ROOT_INDEXES
from akm.vault.note import stem_of

BUDGET = 8000  # characters of the root index
_DESCRIPTION = 160

ENTRY = re.compile(r"^[-*+] +\[\[([^\[\]|#\n]{1,400}+)[^\[\]\n]{0,400}+\]\].*", re.MULTILINE)
_FOLDER = re.compile(r"(?<![\w/-])\d\d-[a-z]+/(?:[^\s/`\[\]()|]{1,200}+/)*+(?![\w.*<{-])")
_OTHER_BULLET = re.compile(r"^[ \t]*+[-*+|] (?!\[\[[^/\]\n]*+\]\]).*+", re.MULTILINE)


@dataclass(frozen=True)
class IndexEntry:
    target: str
    line: int
    text: str


def entries_in(text: str) -> Iterator[IndexEntry]:
    """Yields the lines of an index that begin with a link to a note."""
    for number, line in enumerate(without_code_blocks(text).split("\n"), 1):
        match = ENTRY.match(line)
        if match:
            yield IndexEntry(match[1].strip(), number, line)


def folders_in(text: str) -> set[str]:
    """Finds the folders that an index lists. Each covers all that is below it."""
    lines = _OTHER_BULLET.findall(without_code_blocks(text))
    matches = (_FOLDER.search(line, 0, 300) for line in lines)
    return {match[0] for match in matches if match}


def remark_for(description: str) -> str:
    """Spells what follows the link on the line that akm writes for a note."""
    return f" — {gist.shorten(gist.plain(mask(description)), _DESCRIPTION)}"


class Index:
    """Edits to the index files. `flush` hands them to the ChangeSet."""

    def __init__(self, changes: ChangeSet, catalog: Catalog) -> None:
        self._changes = changes
        self._catalog = catalog
        self._root = catalog.vault.root
        self._settings = catalog.vault.settings
        self._main = f"{SYSTEM}/{self._settings.index}"
        self._texts: dict[str, str] = {}
        self._edited: set[str] = set()
        self._folders: set[str] | None = None
        self._new: dict[str, dict[str, list[str]]] = {}  # lines that wait, by file and folder
        self._linked: dict[str, set[str]] = {}

    def add(self, path: str, description: str, *, remark: str | None = None) -> None:
        """Lists a note, unless it is listed. `remark` is what followed the link on its former line."""
        target = self._catalog.link_target(path)
        folder = top_folder(path)
        own = f"{folder}/{FOLDER_INDEX}"
        if any(target in self._targets(file) for file in (*ROOT_INDEXES, own)):
            return
        file = self._main
        if path.startswith(tuple(self._listed_folders())):
            if not self._texts[own]:
                return  # the root's line on its folder covers it
            file = own
        line = f"- {wikilink(target)}{remark or remark_for(description)}"
        self._new.setdefault(file, {}).setdefault(folder, []).append(line)
        self._linked[file].add(target)
        self._edited.add(file)

    def remove(self, path: str) -> str | None:
        """Takes a note's lines out, and returns the remark on the first.

        Call this while the catalog still knows the note.
        """
        remarks = []
        for file in (*ROOT_INDEXES, f"{top_folder(path)}/{FOLDER_INDEX}"):
            own = [e for e in entries_in(self._text(file)) if self._leads_to(e.target, path)]
            remarks += [entry.text.partition("]]")[2] for entry in own]
            self.drop(file, {entry.line for entry in own})
        return next(iter(remarks), None)

    def drop(self, file: str, numbers: set[int]) -> None:
        """Takes the lines with these numbers out of an index file."""
        if numbers:
            lines = enumerate(self._text(file).split("\n"), 1)
            self._set(file, "\n".join(line for number, line in lines if number not in numbers))

    def retarget(self, path: str, target: str) -> None:
        """Points the links in hand-written lines at a note's new name."""

        def moved(link: Link) -> str | None:
            if link.wiki and self._leads_to(link.target, path):
                return target
            return None

        stem = link_key(path).rpartition("/")[2]
        for file in INDEX_FILES:
            if stem in fold(self._text(file)):
                self._set(file, retarget(self._text(file), moved))

    def _leads_to(self, target: str, path: str) -> bool:
        """Tells whether a link to `target` leads to the note at `path`, and to no other."""
        stem = link_key(stem_of(path))
        return link_key(target).endswith(stem) and self._catalog.resolve(target) == [path]

    def flush(self) -> None:
        """Hands the edited index files to the change, after splitting a root that is too long."""
        if self._edited and self._settings.split_index:
            self.split()
        for file in sorted(self._edited):
            self.add_header(file)
            self._changes.write_text(self._root / file, self._text(file))
        self._edited.clear()

    def add_header(self, file: str) -> None:
        """Gives a folder's index a note's header, because the public format's lint takes it for a note."""
        folder = top_folder(file)
        text = self._text(file)
        if folder in (SYSTEM, INBOX, SOURCES, OUTPUTS) or not text.startswith(f"# {folder}\n"):
            return
        layer = layer_at(file) or LAYERS["action"]
        today = date.today().isoformat()
        fields = {
            "description": f"The index of {folder}/.",
            "akmLayer": layer.name,
            "akmType": layer.types[0],
            "trustLevel": "deprecated" if folder == ARCHIVE else "unverified",
            **dict.fromkeys(("date created", "date modified"), today),
        }
        self._set(file, f"{render(fields)}\n{text}")

    def split(self) -> None:
        """Moves the largest folders' lines to their own index, until the root fits its budget."""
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
        """Moves a folder's lines, with what is indented below them, from the root to its own index."""
        own = f"{folder}/{FOLDER_INDEX}"
        moved: list[str] = []
        for file in ROOT_INDEXES:
            leaving = {text for source, text in entries if source == file}
            kept: list[str] = []
            moving = False
            for line in self._text(file).split("\n"):
                moving = line in leaving or (moving and line.startswith((" ", "\t")))
                if moving:
                    moved.append(line)
                else:
                    kept.append(line)
            self._set(file, "\n".join(kept))
        before = self._text(own) or f"# {folder}\n\n"
        self._set(own, "\n".join([before.removesuffix("\n"), *moved, ""]))
        if f"{folder}/" not in self._listed_folders():
            line = f"- `{folder}/` — `{own}`"
            self._set(self._main, _under_heading(self._text(self._main), folder, line))
            self._folders = None

    def _listed_folders(self) -> set[str]:
        """Gives the folders that the root index lists whole, each covering all below it."""
        if self._folders is None:
            self._folders = {f for file in ROOT_INDEXES for f in folders_in(self._text(file))}
        return self._folders

    def _size(self) -> int:
        """Counts the characters of the root index files, with the edits planned so far."""
        return sum(len(self._text(file)) for file in ROOT_INDEXES)

    def _text(self, file: str) -> str:
        """Gives an index file's text as it is planned, with the new lines put in their places."""
        if file not in self._texts:
            self._texts[file] = self._changes.text(self._root / file)
        for folder, lines in self._new.pop(file, {}).items():
            text = self._texts[file]
            added = "\n".join(lines)
            if file == self._main:
                self._texts[file] = _under_heading(text, folder, added)
            else:
                self._texts[file] = text.removesuffix("\n") + f"\n{added}\n"
        return self._texts[file]

    def _targets(self, file: str) -> set[str]:
        """Gives what stands between the brackets of each wikilink in an index file."""
        if file not in self._linked:
            self._linked[file] = set(re.findall(r"\[\[([^\[\]\n]++)\]\]", self._text(file)))
        return self._linked[file]

    def _set(self, file: str, text: str) -> None:
        """Replaces an index file's text in memory, and marks it for `flush` if it differs."""
        if text != self._text(file):
            self._texts[file] = text
            self._linked.pop(file, None)
            self._edited.add(file)


def _under_heading(text: str, folder: str, line: str) -> str:
    """Adds a line at the end of the folder's section, which is made in its place if need be."""
    text = (text or "# Index").removesuffix("\n") + "\n"
    headings = list(re.finditer(r"\n#{1,2} +`?(.*)", text))
    section_ends = [*(heading.start() for heading in headings[1:]), len(text)]
    for heading, section_end in zip(headings, section_ends, strict=False):
        if heading[1].startswith(folder):
            end = len(text[:section_end].rstrip("\n"))
            if end <= heading.end():  # the section is empty
                line = f"\n{line}"
            return f"{text[:end]}\n{line}{text[end:]}"
    later = (h.start() for h in headings if h[1].startswith(NOTE_FOLDERS) and h[1] > folder)
    place = next(later, len(text))
    return f"{text[:place]}\n## {folder}\n\n{line}\n{text[place:]}"
