"""Pages of native memory link to their neighbours by name. In the vault, each link must keep its subject."""

from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.importing.entries import Entry
from akm.text.decoding import fold
from akm.text.links import Link, link_key, links_in, retarget
from akm.vault.edit import VaultEdit
from akm.vault.naming import safe_name
from akm.vault.note import stem_of

_Name = tuple[Path, str]  # a folder, and the name by which the pages in it link to one of them


class Siblings:
    """The names in the vault of the pages that their neighbours link to.

    Such a page keeps its name where that is free. Otherwise it gets another, and the links follow.
    """

    def __init__(self, edit: VaultEdit, record: ImportRecord, entries: list[Entry]) -> None:
        memories = [entry for entry in entries if not entry.skill]
        linked: set[_Name] = set()
        for entry in memories:
            folder = entry.file.path.parent
            linked.update((folder, link_key(link.target)) for link in links_in(entry.text))
        self._stems: dict[_Name, str] = {}
        for entry in memories:
            if entry.file.form != "whole":
                continue
            path = entry.file.path
            names = {(path.parent, fold(name)) for name in (path.stem, entry.name)}
            if names & linked and names.isdisjoint(self._stems):
                self._stems |= dict.fromkeys(names, _stem_in_vault(edit, record, path))

    def stem_for(self, entry: Entry) -> str | None:
        """Returns the file name that an entry's note must have, or None if no neighbour links to it."""
        return self._stems.get((entry.file.path.parent, fold(entry.file.path.stem)))

    def relinked(self, entry: Entry, text: str) -> str:
        """Points each link in an entry's text at the name that its target has in the vault."""

        def new_target(link: Link) -> str | None:
            stem = self._stems.get((entry.file.path.parent, link_key(link.target)))
            if not stem or fold(stem) == link_key(link.target):
                return None
            if link.wiki:
                return stem
            return f"{stem}.md"

        return retarget(text, new_target, lambda _: True)


def _stem_in_vault(edit: VaultEdit, record: ImportRecord, page: Path) -> str:
    """Returns the name that an earlier import gave to a page, or else reserves a free one."""
    earlier = stem_of(record.places.get(str(page), ""))
    if earlier:
        return earlier
    stem = edit.namer.distinct(safe_name(page.stem, ascii_only=edit.vault.settings.ascii_names))
    edit.catalog.reserve(f"{stem}.md")
    return stem
