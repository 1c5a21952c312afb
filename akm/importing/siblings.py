"""Pages of native memory link to their neighbours by name. In the vault, each link must keep its subject."""

from collections.abc import Iterable
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.importing.entries import Entry
from akm.text.decoding import fold
from akm.text.links import Link, link_key, links_in, retarget
from akm.vault.edit import VaultEdit
from akm.vault.naming import safe_name
from akm.vault.note import stem_of


class Siblings:
    """A page that its neighbours link to keeps its name, or gets a free one and the links follow."""

    def __init__(self, edit: VaultEdit, record: ImportRecord, entries: Iterable[Entry]) -> None:
        entries = [entry for entry in entries if not entry.skill]
        linked = {
            (e.file.path.parent, link_key(link.target))
            for e in entries
            for link in links_in(e.text)
        }
        self._stems: dict[tuple[Path, str], str] = {}
        for entry in (entry for entry in entries if entry.file.form == "whole"):
            path = entry.file.path
            names = {(path.parent, fold(name)) for name in (path.stem, entry.name)}
            if names & linked and not names & self._stems.keys():
                if (stem := stem_of(record.places.get(str(path), ""))) == "":
                    stem = edit.namer.distinct(
                        safe_name(path.stem, ascii_only=edit.vault.settings.ascii_names)
                    )
                    edit.catalog.reserve(f"{stem}.md")
                self._stems |= dict.fromkeys(names, stem)

    def stem_for(self, entry: Entry) -> str | None:
        return self._stems.get((entry.file.path.parent, fold(entry.file.path.stem)))

    def relinked(self, entry: Entry, text: str) -> str:
        def moved(link: Link) -> str | None:
            stem = self._stems.get((entry.file.path.parent, link_key(link.target)))
            return (
                None
                if not stem or fold(stem) == link_key(link.target)
                else stem
                if link.wiki
                else f"{stem}.md"
            )

        return retarget(text, moved, lambda _: True)
