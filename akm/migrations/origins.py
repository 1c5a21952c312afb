"""Working out where the texts of a format 1 vault came from, since it kept no origin and no audience.

The evidence is what an import wrote into headers, its record, the log, and the runtimes' own memory.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.adapters.ledger import Ledger
from akm.adapters.vaults import listener_of
from akm.changes.files import DISK
from akm.config import expand
from akm.errors import AkmError
from akm.importing.entries import Entry
from akm.importing.reading import memory_entries
from akm.importing.standing import of_all, of_memory
from akm.routing.ties import project_of_folder, tie_for_memory
from akm.runtimes import registry
from akm.runtimes.memory import MemoryFile
from akm.text.similarity import body_key
from akm.vault.audience import Listener, Standing
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.foreign import is_foreign
from akm.vault.instances import label_of
from akm.vault.items import Item
from akm.vault.lists import LOG
from akm.vault.memos import kind_of_list
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.standing import address_in, standing_of


class Origins:
    """What the vault and this machine still know of where each text came from."""

    def __init__(self, edit: VaultEdit) -> None:
        self._edit = edit
        self.record = ImportRecord.load(edit.changes, edit.vault.root)
        self.ledger = Ledger.load(edit.changes)
        self._runtimes = {runtime.label.lower(): runtime for runtime in registry.all_runtimes()}

    def standings(self) -> Iterator[tuple[Address, Standing]]:
        """Yields each note and item that was imported or taken from a URL, with its standing today."""
        for note in self._notes:
            standing = self._of_note(note)
            if standing:
                yield Address(note.path), standing._replace(project=note.project)
                continue
            for item in _imported_items(note):
                standing = of_all(map(self._of_memory, self._holders(note, item)))
                yield Address.of_item(note.path, item.id), standing._replace(project=note.project)

    def tie_projects(self) -> None:
        """Ties each folder whose memory was imported to the project that its notes were given.

        Format 1 knew such a project by the folder's name alone, which is no evidence today.
        """
        projects = {project_key(note.project): note.project for note in self._notes}
        for file in self._all_memory_files:
            if file.folder is None or file.path not in self._imported_files:
                continue
            project = projects.get(project_key(file.folder.name))
            if project and not project_of_folder(self._edit, file.folder):
                self._edit.reach_outside()
                tie_for_memory(self._edit, project, file.folder)

    def _of_note(self, note: Note) -> Standing | None:
        """Works out a whole note's standing. It is None for a note that needs none."""
        memories = _memories_behind(note)
        if memories and _was_made_by_an_import(note, memories):
            standing = of_all(self._of_memory(label, file) for label, file in memories)
            if note.layer == "source":
                return standing._replace(origin="outside")
            return standing
        places = note.get_list("akmOrigins")
        was_filed = places or note.stem in self._logged
        is_from_the_web = was_filed and (address_in(note) or note.layer == "source")
        folders = [expand(place).parent for place in places if ": " not in place]
        if is_from_the_web or any(map(is_foreign, folders)):
            return standing_of(note)._replace(origin="outside")
        return None

    def _of_memory(self, label: str, file: Path | None = None) -> Standing:
        """Gives the standing of what an instance remembers in a file."""
        if file and file.name == "SKILL.md":
            return Standing("agent")
        listener = Listener(label)
        if label in self._runtimes:
            listener = listener_of(self._runtimes[label], self.ledger)
        return of_memory(listener, in_repository=file in self._files_in_repositories)

    def _holders(self, note: Note, item: Item) -> set[str]:
        """Finds the instances whose memory an item came from. Its remark names only one runtime."""
        files = self._files_by_place.get(str(Address.of_item(note.path, item.id)), set())
        found = set(self._remembering.get(body_key(item.text), ()))
        for label, own_files in self._memory_files.items():
            has_a_stub = f"#^{item.id}" in self._memory_texts[label]
            if has_a_stub or any(file.path in files for file in own_files):
                found.add(label)
        if all(label.partition(":")[0] != item.remark.by for label in found):
            found.add(item.remark.by)
        return found

    @cached_property
    def _notes(self) -> list[Note]:
        """The notes that can be edited. One with a secret or a broken header stays as it is."""
        notes = map(self._edit.vault.read_listed, sorted(self._edit.catalog.listing.notes))
        return [n for n in notes if not (n.unreadable or n.header.problem or n.secrets)]

    @cached_property
    def _files_by_place(self) -> dict[str, set[Path]]:
        """For each note or item, the memory files that the import's record says it came from."""
        found: dict[str, set[Path]] = {}
        for key, place in self.record.places.items():
            file = key.rpartition("@")[0] or key
            found.setdefault(place, set()).add(Path(file))
        return found

    @cached_property
    def _imported_files(self) -> set[Path]:
        """The memory files that a header or the record names, or of which the vault holds a text."""
        named = {file for note in self._notes for _, file in _memories_behind(note)}
        entries = (entry for entries in self._entries.values() for entry in entries)
        holders = self._edit.catalog.holders
        held = {entry.file.path for entry in entries if holders(entry.as_item)}
        return named.union(held, *self._files_by_place.values())

    @cached_property
    def _entries(self) -> dict[str, list[Entry]]:
        """The entries that each runtime's own memory holds now, by the runtime's label."""
        return {label: list(memory_entries(each, DISK)) for label, each in self._runtimes.items()}

    @cached_property
    def _remembering(self) -> dict[str, set[str]]:
        """For the key of each text, the instances that still remember it."""
        found: dict[str, set[str]] = {}
        for label, entries in self._entries.items():
            for entry in entries:
                found.setdefault(body_key(entry.as_item), set()).add(label)
        return found

    @cached_property
    def _memory_files(self) -> dict[str, list[MemoryFile]]:
        """Each runtime's own memory files, by the runtime's label."""
        return {label: runtime.memory.files(DISK) for label, runtime in self._runtimes.items()}

    @cached_property
    def _all_memory_files(self) -> list[MemoryFile]:
        """The memory files of every runtime, in one list."""
        return [file for files in self._memory_files.values() for file in files]

    @cached_property
    def _memory_texts(self) -> dict[str, str]:
        """For each instance, all its memory as one text, in which to look for stubs."""
        return {
            label: "\n".join(self._text_of(file.path) for file in files)
            for label, files in self._memory_files.items()
        }

    @cached_property
    def _files_in_repositories(self) -> set[Path]:
        """The paths of the runtimes' memory files that lie inside a repository."""
        return {file.path for file in self._all_memory_files if file.in_repository}

    @cached_property
    def _logged(self) -> set[str]:
        """The stems of the notes that akm filed. Any other was written by hand."""
        return set(re.findall(r"\[\[([^\]#|]+)\]\]", self._edit.text(LOG)))

    def _text_of(self, file: Path) -> str:
        """Reads a file with the changes planned so far, or gives an empty text if it cannot."""
        with suppress(AkmError, OSError):
            return self._edit.changes.text(file)
        return ""


def _imported_items(note: Note) -> list[Item]:
    """Lists the items that an import added to one of the lists, or to its archive."""
    if not kind_of_list(note) and not note.stem.endswith("-retired"):
        return []
    return [item for item in note.items if item.id and item.remark.imported and item.remark.by]


def _memories_behind(note: Note) -> list[tuple[str, Path]]:
    """Lists the instances and the memory files that a note's header names as its origins."""
    places = [place.partition(": ") for place in note.get_list("akmOrigins")]
    return [(label_of(label), expand(file)) for label, _, file in places if file]


def _was_made_by_an_import(note: Note, memories: list[tuple[str, Path]]) -> bool:
    """Tells an imported note from one that held the same text already, and so lists its files too."""
    if note.get("akmBy"):
        return note.get("akmBy") in {label.partition(":")[0] for label, _ in memories}
    return bool(note.get("title"))
