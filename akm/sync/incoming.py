"""Planning what another machine changed as one change to this vault."""

import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from akm.changes.blob import Content
from akm.changes.gate import text_of
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.routing import relink
from akm.sync.renames import renames, share_kept
from akm.text.decoding import decode, printable
from akm.text.diff3 import ConflictError
from akm.text.merge import merge
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.history import History
from akm.vault.index import INDEX_FILES, Index, entries_in
from akm.vault.layers import MEMORY, is_live
from akm.vault.listing import is_note_path
from akm.vault.lists import LISTS
from akm.vault.note import Note, is_conflict_copy, stem_of

_TEXT = (".md", ".toml", ".gitignore")
_STREAMED_FROM = 1 << 20


@dataclass
class Incoming:
    """Versions are told apart by the blobs that git has for them, not by their bytes on disk."""

    edit: VaultEdit
    history: History
    commit: str  # the other machine's
    spool: Path  # a folder for large attachments on their way in
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        history, vault = self.history, self.edit.vault
        commits = history.common_ancestor(self.commit), "HEAD", self.commit
        self._base, self._ours, self._theirs = map(history.tree, commits)
        self.paths = [
            path
            for path in sorted(self._base.keys() | self._theirs.keys())
            if self._base.get(path) != self._theirs.get(path)
            and ".." not in path.split("/")
            and vault.journal.covers(vault.root / path)
        ]

    def plan(self) -> list[Finding]:
        edit, base, theirs = self.edit, self._base, self._theirs
        here, there = self._renames(self._ours), self._renames(theirs)
        self._take_in_unsaved([*self.paths, *here.values()])
        origins = {new: old for old, new in there.items() if here.get(old, new) == new}
        for path in self.paths:
            if path in theirs and path not in base and here.get(origins.get(path, "")) != path:
                self._make_room(path)
        edit.index.flush()
        followed = set(origins.values())
        for path in (path for path in self.paths if path not in followed):
            old = origins.get(path, path)
            ours = edit.moves.get(here[old], here[old]) if old in here else old
            if path in origins and ours != path and edit.exists(path):
                self._merge(old, old, old, old)  # its new name is taken, so the rename is two edits
                old = ours = path
            moved_here = path in theirs and path not in origins
            self._merge(old, ours if path in theirs else path, path, ours if moved_here else path)
        self._rebuild_index(self.paths)
        return self.findings

    def _renames(self, tree: dict[str, str]) -> dict[str, str]:
        def notes(side: dict[str, str], other: dict[str, str]) -> list[Note]:
            paths = (p for p in side.keys() - other.keys() if is_note_path(p))
            own = sorted(path for path in paths if not is_conflict_copy(path))
            return [self._note(path, side[path]) for path in own]

        gone = notes(self._base, tree)
        return renames(gone, notes(tree, self._base)) if gone else {}

    def _take_in_unsaved(self, paths: list[str]) -> None:
        """The files are read first, so an editor's save after git has looked makes the plan stale."""
        changes, root = self.edit.changes, self.edit.vault.root
        on_disk = {
            p: (changes.read if p.endswith(_TEXT) else changes.peek)(root / p) for p in paths
        }
        unsaved = set(self.history.changed_since_head())
        for path, content in on_disk.items():
            if content is None:
                self._ours.pop(path, None)
            elif path in unsaved or path not in self._ours:
                self._ours[path] = self.history.would_store(path)

    def _make_room(self, path: str) -> None:
        """Two different notes with one name are no conflict: ours, not yet shared, gets another."""
        edit = self.edit
        if not is_note_path(path) or not edit.exists(path) or path.startswith(MEMORY):
            return
        if not _is_one_note(edit.note(path), self._note(path, self._theirs[path])):
            old, new = Address(path), Address(edit.new_path(posixpath.dirname(path), stem_of(path)))
            links = relink.linking_to(edit, old)
            edit.move(old.path, new.path)
            relink.repoint(edit, links, old, new)
            for changed in (path, new.path, *links.links):
                self._ours[changed] = "not stored yet"

    def _merge(self, base: str, ours: str, theirs: str, place: str) -> None:
        """One file, by its path in each of the three versions and in the result."""
        changes, root = self.edit.changes, self.edit.vault.root
        old, new = self._base.get(base), self._theirs.get(theirs)
        content = changes.peek(root / ours)
        mine = self._ours.get(ours) if content is not None else None
        if ours != place:
            changes.delete(root / ours)
            changes.write(root / place, content)
        if new in (old, mine):
            return
        if mine == old:
            self._write(place, new, converted=old is not None and self._is_converted(content, old))
        elif mine is None or new is None:
            if new:
                self._write(place, new)
            message = "one machine removed or moved this, and another edited it; the edited version is kept"
            self.findings.append(report("conflict-copy", message, place))
        else:
            try:
                self._merge_text(place, old, new)
            except (ConflictError, AkmError):
                self._keep_both(place, new)

    def _merge_text(self, path: str, old: str | None, new: str) -> None:
        if not path.endswith(_TEXT):
            raise ConflictError("it is not text")
        base, theirs = (decode(self.history.read(b) if b else b"").text for b in (old, new))
        before, *sides = (Note(path, text) for text in (base, self.edit.text(path), theirs))
        edited = [side for side in sides if side.body != before.body]
        if len(edited) == 2 and sides[0].body != sides[1].body and path not in LISTS:
            replaced = (side for side in edited if not share_kept(before, side))
            if any(not _is_cumulative(side) for side in replaced):
                raise ConflictError("another text has taken this one's place")
        self.edit.write(path, merge(base, sides[0].text, theirs, is_list=path in LISTS))
        self.edit.changes.returning.add(self.edit.vault.root / path)

    def _keep_both(self, path: str, theirs: str) -> None:
        stem, suffix = posixpath.splitext(path)
        copy = f"{stem} (conflicted copy {self.edit.today} {theirs[:6]}){suffix}"
        self._write(copy, theirs)
        message = (
            f"two machines changed {path}; this is the other version. Merge it, then delete it"
        )
        self.findings.append(report("conflict-copy", message, copy))

    def _write(self, path: str, blob: str | None, *, converted: bool = False) -> None:
        """It is in the shared history already, so the gate has nothing left to keep out."""
        content: Content = None
        if blob and converted:
            content = self.history.as_checked_out(blob, path)
        elif blob and not path.endswith(_TEXT) and self._is_large(blob):
            content = self.history.spool(blob, self.spool)
        elif blob:
            content = self.history.read(blob)
        self.edit.changes.write(self.edit.vault.root / path, content)
        self.edit.changes.returning.add(self.edit.vault.root / path)

    def _is_large(self, blob: str) -> bool:
        return self.history.kind_and_size(blob)[1] > _STREAMED_FROM

    def _is_converted(self, content: Content, blob: str) -> bool:
        """Whether git changes this file on its way to the disk, as `core.autocrlf` does."""
        return isinstance(content, bytes) and content != self.history.read(blob)

    def _note(self, path: str, blob: str) -> Note:
        return Note(path, printable(text_of(self.history.read(blob))))

    def _rebuild_index(self, paths: list[str]) -> None:
        """Each note that arrived has one line, and a note that left has none."""
        edit = self.edit
        edit.index = Index(edit.changes, edit.catalog)
        notes = [path for path in paths if is_note_path(path) and not is_conflict_copy(path)]
        for path in notes:
            if edit.exists(path):
                edit.catalog.reserve(path)
            else:
                edit.catalog.remove(path)
        listed: set[str] = set()
        touched = {stem_of(path) for path in notes}
        for file in reversed(INDEX_FILES):
            surplus = set()
            for entry in entries_in(edit.text(file)):
                if entry.target in touched and (
                    entry.target in listed or not edit.catalog.files.resolve(entry.target)
                ):
                    surplus.add(entry.line)
                listed.add(entry.target)
            edit.index.drop(file, surplus)
        for path in notes:
            if is_live(path) and edit.exists(path) and stem_of(path) not in listed:
                edit.index.add(path, edit.note(path).description)


def _is_one_note(ours: Note, theirs: Note) -> bool:
    """Whether two machines began the same note, as with a user's first preferences."""
    try:
        merge("", ours.text, theirs.text)
    except ConflictError:
        return False
    return ours.body == theirs.body or (_is_cumulative(ours) and _is_cumulative(theirs))


def _is_cumulative(note: Note) -> bool:
    """Nothing but headings and items with ids."""
    covered = {n for item in note.items if item.id for n in range(item.line, item.last_line + 1)}
    lines = enumerate(note.body.split("\n"), note.body_line)
    return bool(covered) and all(n in covered or line[:1] in ("", "#") for n, line in lines)
