"""Putting the index right after a merge."""

from akm.vault.edit import VaultEdit
from akm.vault.index import Index, entries_in
from akm.vault.layers import is_live
from akm.vault.listing import is_note_path
from akm.vault.lists import INDEX_FILES
from akm.vault.note import is_conflict_copy, stem_of


def is_own_note(path: str) -> bool:
    """Says whether a path is that of a note, and not of a conflicted copy of one."""
    return is_note_path(path) and not is_conflict_copy(path)


def rebuild_index(edit: VaultEdit, paths: list[str]) -> None:
    """Gives each note among these merged paths one line in the index, and none if it is gone."""
    edit.index = Index(edit.changes, edit.catalog)
    notes = list(filter(is_own_note, paths))
    for path in notes:
        if edit.exists(path):
            edit.catalog.reserve(path)
        else:
            edit.catalog.remove(path)
    listed = _drop_surplus_lines(edit, {stem_of(path) for path in notes})
    for path in notes:
        if is_live(path) and edit.exists(path) and stem_of(path) not in listed:
            edit.index.add(path, edit.note(path).description)


def _drop_surplus_lines(edit: VaultEdit, stems: set[str]) -> set[str]:
    """Drops each line for these stems that is a repeat or leads nowhere. Returns all that were listed."""
    listed: set[str] = set()
    for file in reversed(INDEX_FILES):
        surplus = set()
        for entry in entries_in(edit.text(file)):
            is_repeat = entry.target in listed
            listed.add(entry.target)
            if entry.target not in stems:
                continue
            if is_repeat or not edit.catalog.files.resolve(entry.target):
                surplus.add(entry.line)
        edit.index.drop(file, surplus)
    return listed
