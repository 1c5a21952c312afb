"""Entries of a runtime's memory that were edited after an earlier import."""

from collections import Counter
from pathlib import Path

from akm.importing.entries import Entry
from akm.importing.job import MemoryJob
from akm.importing.updating import extend, may_follow, remember, retire_former, update
from akm.vault.catalog import Address


class EditedEntries:
    """Keeps the vault in step with edited entries.

    A file or a section is known by its place, and its note is updated. Any other entry is filed
    anew, and the body of its former version is archived.
    """

    def __init__(self, job: MemoryJob) -> None:
        self._job = job
        self._entries_at = Counter(entry.place for entry in job.entries)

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
            return extend(job.edit, job.record, place, addition, planned)
        if self._entries_at[place] > 1:  # two sections with one heading cannot be told apart
            return False
        body = job.siblings.relinked(entry, entry.in_context)
        fields = {"title": entry.title, "description": entry.summary}
        return update(job.edit, job.record, place, body, planned, fields)

    def replace_former_version(self, group: list[Entry], address: Address) -> None:
        """Records where a new entry was filed, and archives the body of its former version, if it has one."""
        job = self._job
        entry = group[0]
        place = entry.place
        if place is None or address.item:
            place = f"{entry.file.path}@{entry.key}"
        remember(job.edit, job.record, place, str(address))
        if not job.earlier_places:
            return
        standing = job.standing_of(group)
        gone = [
            former
            for former in self._gone_from(entry.file.path)
            if may_follow(job.edit, job.record, former, standing)
        ]
        retire_former(job.edit, job.record, gone, entry.in_context, address, job.planned[entry])

    def _gone_from(self, file: Path) -> list[str]:
        """Lists the places of the entries imported from a file that has neither them nor their stubs."""
        job = self._job
        text = job.edit.changes.text(file)
        present = {entry.key for entry in job.entries if entry.file.path == file}
        gone = []
        for place, address in job.earlier_places.items():
            if not place.startswith(f"{file}@"):
                continue
            key = place.rpartition("@")[2]
            if key not in present and address not in text:
                gone.append(place)
        return gone
