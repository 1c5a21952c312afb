"""Working out who said each text in a vault of format 1, and who may hear it."""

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
from akm.importing.reading import memory_entries
from akm.importing.standing import of_all, of_memory
from akm.runtimes import registry
from akm.text.similarity import body_key
from akm.vault.audience import Listener, Standing
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.foreign import is_foreign
from akm.vault.instances import label_of
from akm.vault.items import Item
from akm.vault.lists import LOG
from akm.vault.memos import kind_of_list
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
        """Yields each body that was imported or fetched, with the standing that it would get today.

        A note that cannot be edited, for a secret or a broken header, stays as it is.
        """
        for path in sorted(self._edit.catalog.listing.notes):
            note = self._edit.vault.read_listed(path)
            if note.unreadable or note.header.problem or note.secrets:
                continue
            standing = self._of_note(note)
            if standing:
                yield Address(note.path), standing._replace(project=note.project)
            elif kind_of_list(note) or note.stem.endswith("-retired"):
                yield from self._of_items(note)

    def _of_items(self, note: Note) -> Iterator[tuple[Address, Standing]]:
        """Yields the standing of each imported item of a list."""
        for item in note.items:
            if item.id and item.remark.imported and item.remark.by:
                standing = of_all(map(self._of_memory, self._holders(note, item)))
                yield Address.of_item(note.path, item.id), standing._replace(project=note.project)

    def _of_note(self, note: Note) -> Standing | None:
        """Returns the standing of a whole note that came from a memory, the web or a repository."""
        places = [place.partition(": ") for place in note.get_list("akmOrigins")]
        memories = [(label_of(label), file) for label, _, file in places if file]
        # A later import also lists its files on a note that held the same text already.
        writers = {label.partition(":")[0] for label, _ in memories}
        was_imported = bool(note.get("title"))
        if note.get("akmBy"):
            was_imported = note.get("akmBy") in writers
        if memories and was_imported:
            standing = of_all(self._of_memory(label, expand(file)) for label, file in memories)
            if note.layer == "source":
                return standing._replace(origin="outside")
            return standing
        folders = [expand(label).parent for label, _, file in places if not file]
        was_filed = places or note.stem in self._logged
        is_from_the_web = was_filed and (address_in(note) or note.layer == "source")
        if is_from_the_web or any(map(is_foreign, folders)):
            return standing_of(note)._replace(origin="outside")
        return None

    def _of_memory(self, label: str, file: Path | None = None) -> Standing:
        """Returns the standing of a text from one instance's memory."""
        if file and file.name == "SKILL.md":
            return Standing("agent")
        listener = Listener(label)
        if label in self._runtimes:
            listener = listener_of(self._runtimes[label], self.ledger)
        return of_memory(listener, in_repository=file in self._files_in_repositories)

    def _holders(self, note: Note, item: Item) -> set[str]:
        """Finds the instances whose memory an item came from. Its remark names only one runtime."""
        address = str(Address.of_item(note.path, item.id))
        files = {
            key.rpartition("@")[0] for key, place in self.record.places.items() if place == address
        }
        found = set(self._remembering.get(body_key(item.text), ()))
        for label, runtime in self._runtimes.items():
            for file in self._memory_files[label]:
                if str(file) in files or f"{note.stem}#^{item.id}" in self._text_of(file):
                    found.add(runtime.label.lower())
        if not any(label.partition(":")[0] == item.remark.by for label in found):
            found.add(item.remark.by)
        return found

    @cached_property
    def _remembering(self) -> dict[str, set[str]]:
        """The instances that still remember each text, by the text's key."""
        found: dict[str, set[str]] = {}
        for label, runtime in self._runtimes.items():
            for entry in memory_entries(runtime, DISK):
                found.setdefault(body_key(entry.as_item), set()).add(label)
        return found

    @cached_property
    def _memory_files(self) -> dict[str, list[Path]]:
        return {
            label: [file.path for file in runtime.memory.files(DISK)]
            for label, runtime in self._runtimes.items()
        }

    @cached_property
    def _files_in_repositories(self) -> set[Path]:
        files = (file for runtime in self._runtimes.values() for file in runtime.memory.files(DISK))
        return {file.path for file in files if file.in_repository}

    @cached_property
    def _logged(self) -> set[str]:
        """The stems of the notes that akm filed. Any other was written by hand."""
        return set(re.findall(r"\[\[([^\]#|]+)\]\]", self._edit.text(LOG)))

    def _text_of(self, file: Path) -> str:
        with suppress(AkmError, OSError):
            return self._edit.changes.text(file)
        return ""
