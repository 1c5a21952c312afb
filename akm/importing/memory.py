"""Importing the entries of runtimes' own memory."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.ledger import Ledger
from akm.adapters.vaults import listener_of
from akm.importing.choices import Choices
from akm.importing.entries import Entry
from akm.importing.naming import gist_of
from akm.importing.placing import decision_for
from akm.importing.plan import Line, Plan
from akm.importing.siblings import Siblings
from akm.importing.standing import of_entries
from akm.importing.updating import extend, may_follow, remember, retire_former, update
from akm.progress import track
from akm.routing.ask import Asker, Described
from akm.routing.copies import can_move
from akm.routing.decide import Decision
from akm.routing.examples import Lesson, lessons_in
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE
from akm.routing.request import Request
from akm.routing.rescope import rescope
from akm.routing.ties import project_for_folder
from akm.secrets import find_secrets
from akm.text.conflicts import disagreement
from akm.text.decoding import fold
from akm.text.frontmatter import Value, render
from akm.text.neighbours import Neighbours
from akm.text.similarity import body_key, overlap
from akm.text.terms import terms
from akm.text.units import statements
from akm.vault.audience import Standing, covers, joined
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX, is_live
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key

_SHORT = 400


@dataclass
class MemoryImport:
    edit: VaultEdit
    record: ImportRecord
    choices: Choices
    asker: Asker | None = None
    plan: Plan = field(default_factory=Plan)
    lines: dict[Entry, Line] = field(default_factory=dict)
    disputed: dict[Entry, Entry] = field(default_factory=dict)
    _earlier: dict[str, str] = field(default_factory=dict)  # the places of earlier imports
    _projects: dict[Path, str] = field(default_factory=dict)

    def run(self, entries: list[Entry]) -> None:
        self.lines = {entry: Line.of(entry.key, entry.origin, entry.text) for entry in entries}
        self.plan.entries += self.lines.values()
        self._earlier = dict(self.record.places)
        known, kept = set(self.record.imported), set(self.record.kept)
        if not self.choices.staging:  # what was only staged, and still waits, can be filed now
            staged = set(self.record.staged)
            known -= {entry.key for entry in entries if entry.key in staged and self._waits(entry)}
        new = [entry for entry in entries if self._is_new(entry, known, kept)]
        for group in track(self._grouped(new), "Filing entries", least=50):
            self._file(group)
        keys = [entry.key for entry in new]
        self.record.imported += keys
        if keys and not self.choices.staging:
            self.record.skipped += self._keys_said(entries) - {*self.record.imported}
        self.record.staged = (
            [*self.record.staged, *keys]
            if self.choices.staging
            else sorted(set(self.record.staged) - set(keys))
        )

    def _keys_said(self, entries: list[Entry]) -> set[str]:
        """The keys of these entries, and of what their runtimes' entry files say."""
        runtimes = {entry.runtime.label: entry.runtime for entry in entries}.values()
        parts = (
            part for runtime in runtimes for part in runtime.instructions(None, self.edit.changes)
        )
        said = {
            entry_key(p.path, s.text)
            for p in parts
            if p.path
            for s in statements(blanked(p.written, p.path))
        }
        return said | {entry.key for entry in entries}

    @cached_property
    def siblings(self) -> Siblings:
        return Siblings(self.edit, self.record, self.lines)

    @cached_property
    def _lessons(self) -> list[Lesson]:
        return lessons_in(self.edit.vault.read(EXAMPLES).text)

    def _waits(self, entry: Entry) -> bool:
        return any(
            body.path.startswith(INBOX) for body in self.edit.catalog.holders(entry.in_context)
        )

    def _is_new(self, entry: Entry, known: set[str], kept: set[str]) -> bool:
        line, taken = self.lines[entry], entry.key in self.choices.take
        if entry.key in self.choices.keep_native:
            self.record.kept.append(entry.key)
            line.reason = "you keep it native"
        elif secrets := find_secrets(
            f"{entry.text}\n{entry.in_context}\n{entry.description}\n{entry.origin}"
        ):
            self.plan.hold_back(
                line, str(entry.file.path), entry.passage.line, entry.text, secrets[0]
            )
        elif entry.is_among(known):
            line.reason = "it was imported before"
        elif entry.is_among(kept) and not taken:
            line.reason = "you keep it native"
        else:
            line.reason = entry.never_imported() or (None if taken else entry.stays_native())
        return line.reason is None

    def _grouped(self, entries: list[Entry]) -> list[list[Entry]]:
        """One text in several runtimes is one group. Entries that seem to disagree are noted."""
        groups: dict[tuple[str, str], list[Entry]] = {}
        for entry in entries:
            groups.setdefault((body_key(entry.text), project_key(self._project(entry))), []).append(
                entry
            )
        short = {
            key: set(terms(group[0].text))
            for key, group in groups.items()
            if len(group[0].text) < _SHORT
        }
        pairs, earlier = [], Neighbours[tuple[str, str]]()
        for key, own in short.items():
            pairs += [(other, key) for other in earlier.near(own)]
            earlier.add(key, own)
        for a, b in pairs:
            if a[1] != b[1] or a not in groups or b not in groups or short[a].isdisjoint(short[b]):
                continue
            first, second = groups[a][0], groups[b][0]
            if (
                first.file.per_project
                and second.file.per_project
                and first.file.path.parent != second.file.path.parent
            ):
                continue
            if first.runtime.name == second.runtime.name and first.runtime != second.runtime:
                continue  # two profiles are meant to differ
            alike = overlap(short[a], short[b])
            if (
                alike >= 0.3
                and first.file.path != second.file.path
                and (verdict := disagreement(first.text, second.text))
                and verdict.sure
            ):
                self.disputed |= {first: second, second: first}
                self.plan.disagreements.append([first.key, second.key])
        return list(groups.values())

    def _file(self, group: list[Entry]) -> None:
        entry, origins = group[0], [each.origin.rpartition(":")[0] for each in group]
        line, holder = self.lines[entry], self.holder_of(entry)
        if holder := holder and self._shared_with(holder, self._standing_of(group)):
            line.outcome, line.path = "duplicate", holder.path
            self._add_origins(holder, origins)
        elif not (entry.place and not self.choices.staging and self._updates(entry)):
            self._file_anew(group, tuple(dict.fromkeys(origins)))
        for each in group[1:]:
            same = self.lines[each]
            same.outcome, same.layer, same.path = "duplicate", line.layer, line.path

    def _standing_of(self, group: list[Entry]) -> Standing:
        return of_entries(group, self.choices, self._ledger)

    def _shared_with(self, holder: Address, new: Standing) -> Address | None:
        """Lets those who remember a text hear the body that holds it. None where that cannot be."""
        old = self.edit.standing(holder)
        if covers(old.audience, new.audience):
            return holder
        if (old.origin == "outside") != (new.origin == "outside") or not can_move(
            self.edit, holder
        ):
            return None
        moved = rescope(
            self.edit, holder, old._replace(audience=joined(old.audience, new.audience))
        )
        self.record.follow(str(holder), str(moved))
        return moved

    def _project(self, entry: Entry) -> str:
        """Two folders of one name are two projects."""
        file = entry.file
        if file.folder and file.folder not in self._projects:
            self._projects[file.folder] = project_for_folder(self.edit, file.folder)
        if file.folder:
            return self._projects[file.folder]
        return file.projects[0] if len(file.projects) == 1 else ""

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger.load(self.edit.changes)

    def _updates(self, entry: Entry) -> bool:
        place, line = entry.place or "", self.lines[entry]
        if not may_follow(self.edit, self.record, place, self._standing_of([entry])):
            return False
        if entry.is_addition:
            return extend(
                self.edit, self.record, place, self.siblings.relinked(entry, entry.text), line
            )
        fields = {"title": entry.title, "description": entry.description or gist_of(entry.text)}
        body = self.siblings.relinked(entry, entry.in_context)
        return self._places[place] == 1 and update(
            self.edit, self.record, place, body, line, fields
        )

    def _gone_from(self, file: Path) -> list[str]:
        """The places of entries that were imported from it, and that it holds neither whole nor as a stub."""
        text, keys = (
            self.edit.changes.text(file),
            {entry.key for entry in self.lines if entry.file.path == file},
        )
        own = (place for place in self._earlier if place.startswith(f"{file}@"))
        return [p for p in own if p.rpartition("@")[2] not in keys and self._earlier[p] not in text]

    @cached_property
    def _places(self) -> Counter[str | None]:
        return Counter(entry.place for entry in self.lines)

    def _file_anew(self, group: list[Entry], origins: tuple[str, ...]) -> None:
        entry, decision = group[0], self._decision(group)
        line, other = self.lines[entry], self.disputed.get(entry)
        decision = replace(decision, kind=None) if line.reason else decision
        said = self.asker.described(entry.in_context) if self.asker else Described()
        request = Request(
            entry.text,
            project=self._project(entry),
            when=said.when,
            by=entry.runtime.name,
            day=entry.day or "",
            imported=True,
            standing=self._standing_of(group),
        )
        if decision.kind and decision.kind.variety == PREFERENCE and entry.file.form != "whole":
            filing = Filing(self.edit, request, incoming_note(entry.as_item), decision)
        else:
            description = entry.description or gist_of(entry.text)
            request = replace(
                request, title=said.title or entry.title, description=description, origins=origins
            )
            dated = render({"date created": entry.day}) if entry.day else ""
            filing = Filing(
                self.edit,
                request,
                incoming_note(dated + self.siblings.relinked(entry, entry.in_context)),
                decision,
            )
            filing.extra_fields |= {"akmDisagreesWith": other.origin} if other else {}
            self._place(entry, filing)
        routed = filing.file()
        line.take(routed)
        line.reason = line.reason or (
            "it seems to disagree with another" if other else _doubt(entry)
        )
        if routed.path and routed.outcome in ("filed", "appended"):
            address = Address.of_item(routed.path, routed.item)
            place = (
                entry.place if entry.place and not routed.item else f"{entry.file.path}@{entry.key}"
            )
            remember(self.edit, self.record, place, str(address))
            if self._earlier:
                standing = self._standing_of(group)
                gone = self._gone_from(entry.file.path)
                retire_former(
                    self.edit,
                    self.record,
                    [each for each in gone if may_follow(self.edit, self.record, each, standing)],
                    entry.in_context,
                    address,
                    line,
                )

    def _place(self, entry: Entry, filing: Filing) -> None:
        """A file that is imported whole keeps the name by which its neighbours link to it."""
        name = entry.file.path.stem
        if entry.file.form == "whole" and not entry.skill:
            filing.stem = self.siblings.stem_for(entry)
            filing.extra_fields |= (
                {} if filing.stem or self.edit.is_taken(fold(name)) else {"aliases": [name]}
            )

    def holder_of(self, entry: Entry) -> Address | None:
        """Where the entry's whole text is, in a layer."""
        texts = (entry.text, self.siblings.relinked(entry, entry.in_context), entry.as_item)
        holders = [
            body for text in dict.fromkeys(texts) for body in self.edit.catalog.holders(text)
        ]
        scopes = ("", project_key(self._project(entry))) if holders else ()
        own = [b for b in holders if is_live(b.path) and project_key(b.project) in scopes]
        addresses = [Address.of_item(body.path, body.item) for body in own]
        listener = listener_of(entry.runtime, self._ledger)
        addresses.sort(key=lambda address: not listener.hears(self.edit.standing(address)))
        return next(iter(addresses), None)

    def _add_origins(self, holder: Address, origins: list[str]) -> None:
        note = self.edit.note(holder.path)
        if not holder.item and note.header.end and not note.header.problem:
            listed: list[Value] = list(dict.fromkeys([*note.get_list("akmOrigins"), *origins]))
            self.edit.set_fields(holder.path, {"akmOrigins": listed})

    def _decision(self, group: list[Entry]) -> Decision:
        """An approved plan may pin, so what is decided here counts as chosen."""
        entry = next((each for each in group if each.file.about == "user"), group[0])
        guess = decision_for(entry, self._lessons)
        if self.choices.staging or _doubt(entry) or any(each in self.disputed for each in group):
            return replace(guess, kind=None)
        if guess.kind is None and self.asker:
            guess = self.asker.answered(entry.in_context, guess)
        return replace(guess, chosen=True)


def _doubt(entry: Entry) -> str | None:
    if entry.is_edited_stub:
        return "it was a pointer to a note, and has been edited; work the change into that note"
    projects = entry.file.projects
    return f"it could belong to {' or '.join(projects)}" if len(projects) > 1 else None
