"""What the steps of one import from runtimes' memory share."""

from functools import cached_property
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.adapters.ledger import Ledger
from akm.importing.choices import Choices
from akm.importing.entries import Entry
from akm.importing.plan import Plan, PlannedEntry
from akm.importing.rulings import Ruling
from akm.importing.siblings import Siblings
from akm.importing.standing import of_entries
from akm.routing.examples import Lesson, lessons_in
from akm.routing.ties import project_for_folder
from akm.runtimes.runtime import Runtime
from akm.vault.audience import Standing, in_both, joined
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.lists import EXAMPLES


class MemoryJob:
    """One import from runtimes' memory, while it is being planned."""

    def __init__(
        self,
        edit: VaultEdit,
        record: ImportRecord,
        entries: list[Entry],
        choices: Choices,
        *,
        is_approved: bool = True,
    ) -> None:
        self.edit = edit
        self.record = record
        self.entries = entries
        self.choices = choices
        self.is_approved = is_approved  # the user approves its plan
        self.rulings: dict[str, Ruling] = {}  # a model's, by the key of each entry
        self.addresses: dict[Entry, Address] = {}  # of the bodies that it has written
        self.planned = {
            entry: PlannedEntry.of(entry.key, entry.origin, entry.text) for entry in entries
        }
        self.plan = Plan(list(self.planned.values()))
        self.earlier_places = dict(record.places)  # as the imports before this one left them
        self._projects: dict[Path, str] = {}

    @property
    def runtimes(self) -> list[Runtime]:
        """Lists the runtimes that the entries are from."""
        return list({entry.runtime.label: entry.runtime for entry in self.entries}.values())

    @cached_property
    def siblings(self) -> Siblings:
        """The names in the vault of the memory pages that other pages in their folder link to."""
        return Siblings(self.edit, self.record, self.entries)

    @cached_property
    def lessons(self) -> list[Lesson]:
        """Returns the user's own examples for the router."""
        return lessons_in(self.edit.vault.read(EXAMPLES).text)

    @cached_property
    def ledger(self) -> Ledger:
        """The record of all that akm has put outside the vault, loaded once for this import."""
        return Ledger.load(self.edit.changes)

    def plan_as_pieces(self, entry: Entry, pieces: list[Entry]) -> None:
        """Gives each piece of an entry a line of the plan, in the place of the entry's own."""
        lines = [PlannedEntry.of(entry.key, piece.origin, piece.text) for piece in pieces]
        place = next(n for n, line in enumerate(self.plan.entries) if line is self.planned[entry])
        self.plan.entries[place : place + 1] = lines
        self.planned.update(zip(pieces, lines, strict=True))
        self.planned[entry] = lines[0]

    def standing_of(self, group: list[Entry]) -> Standing:
        """Returns the origin and audience of the text that these entries share.

        A fact of the user's life stays with those who remember it, unless the user has said otherwise.
        """
        entry = group[0]
        usual = of_entries(group, self.choices, self.ledger)
        standing = usual
        if entry.earlier:
            standing = entry.earlier.standing._replace(project="")
        is_of_their_life = entry.placement and entry.placement.kind.variety == "user"
        if is_of_their_life and standing == usual and not self.choices.audience:
            instances = joined(*(each.runtime.label.lower() for each in group))
            return standing._replace(audience=in_both(standing.audience, instances))
        return standing

    def project_of(self, entry: Entry) -> str:
        """Names an entry's project, or none. Two folders of one name are two projects."""
        file = entry.file
        if file.folder:
            if file.folder not in self._projects:
                self._projects[file.folder] = project_for_folder(self.edit, file.folder)
            return self._projects[file.folder]
        if len(file.projects) == 1:
            return file.projects[0]
        return ""
