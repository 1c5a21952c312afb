"""Importing the entries of runtimes' own memory: which are new, and what is done with each."""

from akm.adapters.block import blanked
from akm.adapters.import_record import entry_key
from akm.importing.duplicates import is_archived, join_existing_body
from akm.importing.edited import EditedEntries
from akm.importing.entries import Entry
from akm.importing.entry_filing import file_entry
from akm.importing.job import MemoryJob
from akm.importing.skipping import IN_A_LOG, secrets_in, why_left_native, why_never_imported
from akm.importing.unjudged import mark_as_unjudged
from akm.progress import track
from akm.text.similarity import body_key
from akm.text.units import statements
from akm.vault.layers import INBOX
from akm.vault.naming import project_key

_ARCHIVED = "its text is in the archive"
_FEWEST_FOR_PROGRESS = 50


def import_memory(job: MemoryJob) -> None:
    """Plans each new entry into the vault, and notes in the record which entries were dealt with."""
    new = _new_entries(job)
    import_entries(job, new)
    if new and not job.choices.staging:
        job.record.skipped += _keys_seen(job) - set(job.record.imported)


def import_entries(job: MemoryJob, entries: list[Entry]) -> None:
    """Plans these entries into the vault, as a model has ruled where one has."""
    edited = EditedEntries(job)
    texts = []
    for entry in entries:
        texts += _texts_of(job, entry, edited)
    for group in track(_grouped(job, texts), "Filing entries", least=_FEWEST_FOR_PROGRESS):
        _import_group(job, group, edited)
    for entry in entries:
        ruling = job.rulings.get(entry.key)
        if ruling and entry.key != ruling.keys[0]:
            job.planned[entry].reason = f"it is joined with {ruling.keys[0]}"
    _record(job, [entry for entry in entries if entry.key not in job.record.left])


def why_left(job: MemoryJob, entry: Entry) -> str | None:
    """Says why an entry that could be imported has been found not to be wanted."""
    if is_archived(job, entry):
        job.record.left[entry.key] = _ARCHIVED
    return job.record.left.get(entry.key)


def _texts_of(job: MemoryJob, entry: Entry, edited: EditedEntries) -> list[Entry]:
    """Lists the texts that are filed for an entry: itself, or the pieces that a model has kept.

    An entry that has a note already stays whole, so that its note follows it.
    """
    ruling = job.rulings.get(entry.key)
    planned = job.planned[entry]
    job.record.left.pop(entry.key, None)
    if ruling is None:
        return [entry]
    is_whole = len(ruling.pieces) == 1 and not ruling.pieces[0].is_piece
    if not is_whole and len(ruling.keys) == 1 and edited.has_a_note(entry):
        return [entry]
    if not ruling.pieces and entry.key in job.choices.take:
        return [entry]
    if not ruling.pieces:
        job.record.left[entry.key] = ruling.why_not
        planned.reason = ruling.why_not
        return []
    if entry.key != ruling.keys[0]:
        return []
    if is_whole:
        job.planned[ruling.pieces[0]] = planned
        return list(ruling.pieces)
    job.record.pieces[entry.key] = [piece.key for piece in ruling.pieces]
    pieces = [piece for piece in ruling.pieces if not is_archived(job, piece)]
    if not pieces:
        planned.reason = _ARCHIVED
        return []
    job.plan_as_pieces(entry, pieces)
    return pieces


def _new_entries(job: MemoryJob) -> list[Entry]:
    """Returns the entries to import, and gives each of the others its reason in the plan."""
    imported = set(job.record.imported)
    if not job.choices.staging:
        imported -= _staged_and_waiting(job)
    kept = set(job.record.kept)
    new = []
    for entry in job.entries:
        planned = job.planned[entry]
        if entry.key in job.choices.keep_native:
            job.record.kept.append(entry.key)
            planned.reason = "you keep it native"
            continue
        secrets = secrets_in(entry)
        if secrets:
            path = str(entry.file.path)
            job.plan.skip_for_secret(planned, path, entry.passage.line, entry.text, secrets[0])
            continue
        is_taken = entry.key in job.choices.take
        planned.reason = _why_skipped(entry, imported, kept, is_taken=is_taken)
        if planned.reason == IN_A_LOG and (
            entry.key in job.rulings or entry.key in job.record.left
        ):
            planned.reason = None
        if not planned.reason and not is_taken:
            planned.reason = why_left(job, entry)
        if planned.reason is None:
            new.append(entry)
    return new


def _why_skipped(entry: Entry, imported: set[str], kept: set[str], *, is_taken: bool) -> str | None:
    """Says why an entry is not imported. `is_taken` means that the user has asked for this one."""
    if entry.is_among(imported):
        return "it was imported before"
    if is_taken:
        return why_never_imported(entry)
    if entry.is_among(kept):
        return "you keep it native"
    return why_never_imported(entry) or why_left_native(entry)


def _staged_and_waiting(job: MemoryJob) -> set[str]:
    """Returns the keys of the entries that a scheduled run put in the inbox, and that are still there."""
    staged = set(job.record.staged)
    waiting = set()
    for entry in job.entries:
        if entry.key not in staged:
            continue
        holders = job.edit.catalog.holders(entry.in_context)
        if any(body.path.startswith(INBOX) for body in holders):
            waiting.add(entry.key)
    return waiting


def _grouped(job: MemoryJob, entries: list[Entry]) -> list[list[Entry]]:
    """Groups the entries that have one text and one project, as when several runtimes remember it."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        key = (body_key(entry.text), project_key(job.project_of(entry)))
        groups.setdefault(key, []).append(entry)
    return list(groups.values())


def _import_group(job: MemoryJob, group: list[Entry], edited: EditedEntries) -> None:
    """Plans a group's text into the vault once: as a duplicate, as an update, or as a new body."""
    first = group[0]
    is_dealt_with = join_existing_body(job, group) or edited.update_note(first)
    if not is_dealt_with:
        address = file_entry(job, group)
        if address:
            edited.replace_former_version(group, address)
    for twin in group[1:]:
        job.planned[twin].record_duplicate(job.planned[first].path)
        job.planned[twin].layer = job.planned[first].layer


def _record(job: MemoryJob, entries: list[Entry]) -> None:
    """Notes that these entries are imported, and which of their bodies a model may still refile."""
    record = job.record
    keys = [entry.key for entry in entries]
    record.imported += keys
    if job.choices.staging:
        record.staged += keys
    else:
        record.staged = sorted(set(record.staged) - set(keys))
    for entry in entries:
        is_users_choice = job.choices.approve or entry.key in job.choices.take
        is_new_body = entry in job.addresses and entry.place not in job.earlier_places
        if is_new_body and not (is_users_choice or entry.skill or entry.key in job.rulings):
            mark_as_unjudged(record, entry.key, job.addresses[entry], job.edit.note)


def _keys_seen(job: MemoryJob) -> set[str]:
    """Returns the keys of all the entries, and of every statement in their runtimes' entry files."""
    keys = {entry.key for entry in job.entries}
    for runtime in job.runtimes:
        for part in runtime.instructions(None, job.edit.changes):
            if part.path:
                said = statements(blanked(part.written, part.path))
                keys.update(entry_key(part.path, statement.text) for statement in said)
    return keys
