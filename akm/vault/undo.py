"""Taking back one change, while keeping what others have added since."""

from dataclasses import dataclass
from datetime import datetime

from akm.changes.changeset import ChangeSet
from akm.changes.journal import Journal, Record
from akm.changes.patch import Patch
from akm.changes.transaction import Consent, Receipt, transact
from akm.errors import AkmError, RefusedError
from akm.text.decoding import decode
from akm.vault.edit import LOG, VaultEdit
from akm.vault.frontmatter import body_offset
from akm.vault.index import INDEX_FILES
from akm.vault.layers import SYSTEM
from akm.vault.links import link_key
from akm.vault.listing import is_note_path
from akm.vault.note import Note, stem_of
from akm.vault.pointers import start_files
from akm.vault.settings import SETTINGS
from akm.vault.vault import Vault


@dataclass(frozen=True)
class PastChange:
    change: str
    time: str
    summary: str
    undone: bool
    undoes: str | None


def history(vault: Vault) -> list[PastChange]:
    """The vault's changes and this machine's, newest first."""
    records = [*vault.journal.history(), *Journal.of_machine().history()]
    undone: set[str | None] = set()
    past = []
    for record in sorted(records, key=lambda record: -record.time):
        when = datetime.fromtimestamp(record.time).isoformat(timespec="seconds")
        past.append(PastChange(record.id, when, record.summary, record.id in undone, record.undoes))
        if record.id not in undone:
            undone.add(record.undoes)
    return past


def undo(vault: Vault, change: str, consent: Consent) -> Receipt:
    """An undo is a change of its own, so it can be undone too."""
    outside = Journal.of_machine().find(change)
    record = outside or vault.journal.find(change)
    if record is None:
        raise AkmError("change-not-found", f"There is no change {change}. See `akm undo --list`.")

    def plan(changes: ChangeSet) -> None:
        if any(past.undone for past in history(vault) if past.change == change):
            raise RefusedError("already-undone", f"{change} has been undone already.")
        changes.summary, changes.undoes = f"Undo: {record.summary}", record.id
        changes.vacated.update(record.folders)
        exact = [_take_back(vault, changes, patch) for patch in record.patches]
        edit = VaultEdit(vault, changes)
        _refuse_what_others_rest_on(edit, record)
        if not all(exact):
            _mend_index(edit, record)

    return transact(plan, consent, vault, outside=outside is not None)[1]


def _refuse_what_others_rest_on(edit: VaultEdit, record: Record) -> None:
    vault, touched = edit.vault, {edit.vault.name(patch.path) for patch in record.patches}
    later = "Undo the later changes first; see `akm undo --list`."
    if SETTINGS in touched and not edit.exists(SETTINGS):
        since = {each.id for each in vault.journal.history() if each.time > record.time}
        if any(
            past.change in since and not past.undone and not past.undoes for past in history(vault)
        ):
            raise RefusedError("edited-since", f"The vault is in use; nothing was changed. {later}")
    for path in start_files(edit):
        for link in edit.note(path).links:
            if touched.intersection(edit.catalog.resolve(link.target, path)):
                bodies = (
                    p for p in touched if link_key(stem_of(p)) == link_key(stem_of(link.target))
                )
                anchor = link.anchor if link.anchor.startswith("^") else ""
                if not any(edit.exists(body) and anchor in edit.text(body) for body in bodies):
                    message = f"{path}:{link.line} points to what that change filed; nothing was changed. {later}"
                    raise RefusedError("edited-since", message)


def _take_back(vault: Vault, changes: ChangeSet, patch: Patch) -> bool:
    """Plan one file's way back. Returns whether nobody had touched the file since."""
    current, name = changes.read(patch.path), vault.name(patch.path)
    if patch.is_intact(current):
        changes.write(patch.path, patch.reverted(current))
        return True
    content = None
    if current is not None and patch.after is not None and name.lower().endswith(".md"):
        if patch.before is None and not name.startswith(SYSTEM) and name not in INDEX_FILES:
            content = _without_first_items(name, patch, current)
        else:
            content = patch.reverted_among_others(current, lenient=name in (*INDEX_FILES, LOG))
    if content is None:
        raise RefusedError(
            "edited-since",
            f"{name} has been edited since that change; nothing was changed. "
            "Undo the later change first, or edit the file by hand.",
        )
    changes.write(patch.path, content)
    return False


def _without_first_items(name: str, patch: Patch, current: bytes) -> bytes | None:
    """A cumulative note that this change began stays for the items that others added to it."""
    created = Note(name, decode(patch.inserted).text)
    items = [item for item in created.items if item.id]
    if not items or body_offset(created.text) == 0:
        return None
    own = "\n".join(created.text.split("\n")[items[0].line - 1 :]).encode()
    return Patch(patch.path, "", "", 0, b"", own).reverted_among_others(current)


def _mend_index(edit: VaultEdit, record: Record) -> None:
    """The change's index lines may have moved to a folder's index, or serve others by now."""
    for patch in record.patches:
        path = edit.vault.name(patch.path)
        was_note = path in edit.catalog.listing.notes
        if was_note and not edit.exists(path):
            edit.index.remove(path)
            edit.catalog.remove(path)
    for patch in record.patches:
        path = edit.vault.name(patch.path)
        came_or_went = patch.before is None or patch.after is None
        if came_or_went and is_note_path(path) and edit.exists(path):
            edit.enter(path)
    edit.index.flush()
