"""Planning what another machine changed as one change to this vault."""

import posixpath
from dataclasses import dataclass, field

from akm.errors import AkmError
from akm.findings import Finding
from akm.routing import relink
from akm.routing.corrections import EXAMPLES
from akm.sync.merge import ConflictError, merge
from akm.sync.remote import Remote
from akm.text.decoding import decode, printable
from akm.validation.accepted import ACCEPTED
from akm.vault.catalog import Address
from akm.vault.edit import LOG, VaultEdit
from akm.vault.index import INDEX_FILES, Index, entries_in
from akm.vault.layers import MEMORY, is_live
from akm.vault.listing import is_note_path
from akm.vault.note import Note, is_conflict_copy, stem_of

_LISTS = (*INDEX_FILES, LOG, EXAMPLES, ACCEPTED)


@dataclass
class Incoming:
    edit: VaultEdit
    remote: Remote
    theirs: str
    findings: list[Finding] = field(default_factory=list)

    def plan(self) -> list[Finding]:
        edit, remote = self.edit, self.remote
        base, other = remote.tree(remote.common_ancestor(self.theirs)), remote.tree(self.theirs)
        paths = sorted(
            path for path in base.keys() | other.keys() if base.get(path) != other.get(path)
        )
        paths = [
            path
            for path in paths
            if ".." not in path.split("/") and edit.vault.journal.covers(edit.vault.root / path)
        ]
        blobs = dict(
            remote.objects(sorted({tree[p] for tree in (base, other) for p in paths if p in tree}))
        )
        versions = {p: (blobs.get(base.get(p, "")), blobs.get(other.get(p, ""))) for p in paths}
        for path, (old, new) in versions.items():
            if old is None and new is not None and is_note_path(path):
                self._make_room(path, new)
        edit.index.flush()
        self._follow_moves(versions)
        for path, (old, new) in versions.items():
            self._merge(path, old, new)
        self._rebuild_index(paths)
        return self.findings

    def _follow_moves(self, versions: dict[str, tuple[bytes | None, bytes | None]]) -> None:
        """A note that one machine moved and the other edited is merged in its new place."""
        edit, root = self.edit, self.edit.vault.root
        arrived = {
            name: path
            for path, (old, new) in versions.items()
            if old is None and new and is_note_path(path) and not edit.exists(path)
            for name in (
                stem_of(path),
                *Note(path, new.decode(errors="replace")).get_list("aliases"),
            )
        }
        for path, (old, new) in list(versions.items()):
            ours = edit.changes.read(root / path)
            if old is None or not is_note_path(path):
                continue
            if new and ours is None and len(found := edit.catalog.resolve(stem_of(path))) == 1:
                versions.setdefault(found[0], versions.pop(path))
            elif new is None and ours not in (None, old) and (place := arrived.get(stem_of(path))):
                edit.changes.write(root / place, ours)
                edit.changes.delete(root / path)
                versions[place] = old, versions[place][1]

    def _make_room(self, path: str, theirs: bytes) -> None:
        """Two different notes with one name are no conflict: ours, not yet shared, gets another."""
        edit = self.edit
        if not edit.exists(path) or path.startswith(MEMORY):
            return
        ours, other = edit.note(path), Note(path, printable(theirs.decode(errors="replace")))
        if not _is_one_note(ours, other):
            old, new = Address(path), Address(edit.new_path(posixpath.dirname(path), stem_of(path)))
            links = relink.linking_to(edit, old)
            edit.move(old.path, new.path)
            relink.repoint(edit, links, old, new)

    def _merge(self, path: str, old: bytes | None, new: bytes | None) -> None:
        changes, file = self.edit.changes, self.edit.vault.root / path
        ours = changes.read(file)
        if ours in (old, new):
            changes.write(file, new)
        elif ours is None or new is None:
            changes.write(file, ours if new is None else new)
            message = "one machine removed or moved this, and another edited it; the edited version is kept"
            self.findings.append(Finding("conflict-copy", "warning", path, None, message))
        else:
            try:
                if not path.endswith((".md", ".toml", ".gitignore")):
                    raise ConflictError
                texts = (decode(content).text for content in (old or b"", ours, new))
                changes.write_text(file, merge(*texts, is_list=path in _LISTS))
            except (ConflictError, AkmError):
                self._keep_both(path, new)

    def _keep_both(self, path: str, theirs: bytes) -> None:
        stem, suffix = posixpath.splitext(path)
        copy = f"{stem} (conflicted copy {self.edit.today} {self.theirs[:6]}){suffix}"
        self.edit.changes.write(self.edit.vault.root / copy, theirs)
        message = (
            f"two machines changed {path}; this is the other version. Merge it, then delete it"
        )
        self.findings.append(Finding("conflict-copy", "warning", copy, None, message))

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
                    entry.target in listed or not edit.catalog.resolve(entry.target)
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
