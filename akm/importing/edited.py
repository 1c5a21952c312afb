"""Entries of a runtime's memory that were edited after an earlier import."""

from collections import Counter
from pathlib import Path

from akm.importing.entries import Entry
from akm.importing.job import MemoryJob
from akm.importing.updating import extend, may_follow, remember, retire_former, update
from akm.text.frontmatter import Value
from akm.vault.catalog import Address
from akm.vault.standing import TOPIC


class EditedEntries:
    """Keeps the vault in step with edited entries.

    A file or a section is known by its place, and its note is updated. Any other entry is filed
    anew, and the body of its former version is archived.
    """

    def __init__(self, job: MemoryJob) -> None:
        self._job = job
        self._entries_at = Counter(entry.place for entry in job.entries)

    def has_a_note(self, entry: Entry) -> bool:
        """Tells whether an earlier version of an entry has become a note that is still there."""
        path = self._job.record.places.get(entry.place or "")
        return path is not None and self._job.edit.exists(path)

    def update_note(self, entry: Entry) -> bool:
        """Brings the note that an entry's place once became up to date. Returns whether it did."""
        job = self._job
        place = entry.place
        if place is None or job.choices.staging:
            return False
        if not may_follow(job.edit, job.record, place, job.standing_of([entry])):
            return False
        planned = job.planned[entry]
        if entry.is_addition:
            addition = job.siblings.relinked(entry, entry.text)
            is_updated = extend(job.edit, job.record, place, addition, planned)
        elif self._entries_at[place] > 1:  # two sections with one heading cannot be told apart
            return False
        else:
            body = job.siblings.relinked(entry, entry.in_context)
            fields = self._fields_for(entry, job.record.places[place])
            is_updated = update(job.edit, job.record, place, body, planned, fields)
        if is_updated:
            job.addresses[entry] = Address(job.record.places[place])
        return is_updated

    def replace_former_version(self, group: list[Entry], address: Address) -> None:
        """Records where a new entry was filed, and archives the body of its former version, if it has one."""
        job = self._job
        entry = group[0]
        place = entry.place
        if place is None or address.item:
            place = f"{entry.file.path}@{entry.key}"
        remember(job.edit, job.record, place, str(address))
        if not job.earlier_places or entry.earlier:
            return
        standing = job.standing_of(group)
        gone = [
            former
            for former in self._gone_from(entry.file.path)
            if may_follow(job.edit, job.record, former, standing)
        ]
        retire_former(job.edit, job.record, gone, entry.in_context, address, job.planned[entry])

    def _fields_for(self, entry: Entry, path: str) -> dict[str, Value]:
        """Gives the header fields of an updated note. It keeps a cue, and a title that a model gave."""
        fields: dict[str, Value] = {"description": entry.summary}
        has_a_cue = bool(self._job.edit.note(path).get("akmWhen"))
        if entry.placement or not has_a_cue:
            fields["title"] = entry.title
        if entry.placement and not has_a_cue:
            fields["akmWhen"] = entry.placement.cue or None
            fields[TOPIC] = entry.placement.topic or None
        return fields

    def _gone_from(self, file: Path) -> list[str]:
        """Lists the places of the entries imported from a file that has neither them nor their stubs."""
        job = self._job
        text = job.edit.changes.text(file)
        present = {entry.key for entry in job.entries if entry.file.path == file}
        present.update([piece for key in present for piece in job.record.pieces.get(key, [])])
        gone = []
        for place, address in job.earlier_places.items():
            if not place.startswith(f"{file}@"):
                continue
            key = place.rpartition("@")[2]
            if key not in present and address not in text:
                gone.append(place)
        return gone
