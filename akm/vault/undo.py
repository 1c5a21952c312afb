"""Taking back one change, while keeping what others have added since."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from akm.changes.changeset import ChangeSet
from akm.changes.journal import Journal, Record
from akm.changes.patch import Patch
from akm.changes.revert import versions
from akm.changes.transaction import Consent, Receipt, transact
from akm.errors import AkmError, RefusedError
from akm.progress import warn
from akm.text.diff3 import ConflictError
from akm.text.frontmatter import read_header, with_fields
from akm.text.links import link_key
from akm.text.merge import merge
from akm.vault.edit import VaultEdit
from akm.vault.listing import is_note_path
from akm.vault.lists import LISTS
from akm.vault.note import Note, stem_of
from akm.vault.pins import start_files
from akm.vault.settings import SETTINGS
from akm.vault.vault import Vault

MERGE = "Merge another machine's changes"  # the summary of what sync takes in
_SPREADS = "That change came from another machine, and the next sync takes it back there too."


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
    journal = Journal.of_machine() if outside else vault.journal
    record = journal.find(change)
    if record is None:
        raise AkmError("change-not-found", f"There is no change {change}. See `akm undo --list`.")

    def plan(changes: ChangeSet) -> None:
        past = history(vault)
        if any(each.undone for each in past if each.change == change):
            raise RefusedError("already-undone", f"{change} has been undone already.")
        changes.summary, changes.undoes = f"Undo: {record.summary}", record.id
        if record.summary == MERGE:
            changes.ask(_SPREADS)
        changes.vacated.update(record.folders)
        changes.returning.update(p.path for p in record.patches if not vault.journal.covers(p.path))
        in_force = {each.change for each in past if not each.undone and not each.undoes}
        redated = {
            patch.path
            for later in takewhile(lambda each: each.time > record.time, vault.journal.history())
            if later.id in in_force
            for patch in later.patches
        }
        exact = True
        for patch in record.patches:
            current = changes.peek(patch.path) if patch.is_streamed else changes.read(patch.path)
            if not patch.is_intact(current):
                exact = False
                _merge_back(vault, changes, patch, keep_date=patch.path in redated)
            elif patch.is_streamed:
                changes.write(patch.path, journal.former(record, patch))
            else:
                changes.write(patch.path, patch.reverted(changes.read(patch.path)))
        edit = VaultEdit(vault, changes)
        _refuse_what_others_rest_on(edit, record)
        if not exact:
            _mend_index(edit, record)

    receipt = transact(plan, consent, vault, outside=outside is not None)[1]
    if record.summary == MERGE and receipt.change:
        warn(f"{_SPREADS} To keep it: akm undo {receipt.change}")
    return receipt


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
                led = [body for body in bodies if anchor in vault.read(body).text]
                if led and not any(edit.exists(body) and anchor in edit.text(body) for body in led):
                    message = f"{path}:{link.line} points to what that change filed; nothing was changed. {later}"
                    raise RefusedError("edited-since", message)


def _merge_back(vault: Vault, changes: ChangeSet, patch: Patch, *, keep_date: bool) -> None:
    """Plan the file as it was before the change, with all that was done to it since."""
    name = vault.name(patch.path)
    try:
        if patch.is_streamed or patch.after is None or not name.lower().endswith(".md"):
            raise ConflictError("akm merges only Markdown that is still in its place")
        if not changes.exists(patch.path):
            raise ConflictError("it is gone")
        current = changes.decoded(patch.path)
        before, after = versions(patch, current, is_list=name in LISTS)
        if patch.before is None and vault.journal.covers(patch.path):
            before = _without_first_lines(name, after)
        header = read_header(before)
        if keep_date and "date modified" in header.fields:
            before = with_fields(before, {"date modified": Note(name, after).get("date modified")})
        changes.write_text(patch.path, merge(after, current.text, before, is_list=name in LISTS))
    except ConflictError as conflict:
        raise RefusedError(
            "edited-since",
            f"{name} has been edited since that change, and {conflict}; nothing was changed. "
            "Undo the later change first, or edit the file by hand.",
        ) from None


def _without_first_lines(name: str, created: str) -> str:
    """A list or a cumulative note that the change began stays, for what others added to it."""
    lines = created.split("\n")
    if name in LISTS:
        return "\n".join(line for line in lines if not line.startswith("- "))
    items = [item for item in Note(name, created).items if item.id]
    if not items:
        raise ConflictError("the change began it")
    return "\n".join([*lines[: items[0].line - 1], ""])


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
