"""Importing the entries of runtimes' own memory."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.import_record import ImportRecord, entry_key
from akm.importing.entries import Entry
from akm.importing.naming import gist_of
from akm.importing.placing import decision_for
from akm.importing.plan import Line, Plan
from akm.importing.siblings import Siblings
from akm.importing.updating import extend, remember, retire_former, update
from akm.progress import track
from akm.routing.ask import Asker, Described
from akm.routing.decide import Decision
from akm.routing.examples import Lesson, lessons_in
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE
from akm.routing.request import Request
from akm.routing.ties import tie_if_free
from akm.text.conflicts import disagreement
from akm.text.decoding import fold
from akm.text.frontmatter import Value, render
from akm.text.neighbours import Neighbours
from akm.text.secrets import find_secrets
from akm.text.similarity import body_key, overlap
from akm.text.terms import terms
from akm.text.units import statements
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX, PERSONAL_FACTS, USERS, is_live
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key

_SHORT = 400


@dataclass(frozen=True)
class Choices:
    """The user's changes to the plan, by entry id. `staging` sends all that is new to the inbox."""

    keep_native: Collection[str] = ()
    take: Collection[str] = ()
    staging: bool = False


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
            self.record.skipped += self._standing(entries) - {*self.record.imported}
        self.record.staged = (
            [*self.record.staged, *keys]
            if self.choices.staging
            else sorted(set(self.record.staged) - set(keys))
        )

    def _standing(self, entries: list[Entry]) -> set[str]:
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
            groups.setdefault((body_key(entry.text), _project(entry)), []).append(entry)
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
        if holder:
            line.outcome, line.path = "duplicate", holder.path
            self._add_origins(holder, origins)
        elif not (entry.place and not self.choices.staging and self._updates(entry)):
            self._file_anew(group, tuple(dict.fromkeys(origins)))
        for each in group[1:]:
            same = self.lines[each]
            same.outcome, same.layer, same.path = "duplicate", line.layer, line.path

    def _updates(self, entry: Entry) -> bool:
        place, line = entry.place or "", self.lines[entry]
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
        project = _project(entry) and entry.file.projects[0]
        said = self.asker.described(entry.in_context) if self.asker else Described()
        request = Request(
            entry.text,
            project=project,
            when=said.when,
            by=entry.runtime.name,
            day=entry.day or "",
            imported=True,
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
                retire_former(
                    self.edit,
                    self.record,
                    self._gone_from(entry.file.path),
                    entry.in_context,
                    address,
                    line,
                )
        if project and entry.file.folder and entry.file.folder.is_dir():
            tie_if_free(self.edit, project, entry.file.folder)

    def _place(self, entry: Entry, filing: Filing) -> None:
        """Context that its runtime keeps from group chats goes where `--shared` does too."""
        name, kind = entry.file.path.stem, filing.decision.kind
        if entry.file.form == "whole" and not entry.skill:
            filing.stem = self.siblings.stem_for(entry)
            filing.extra_fields |= (
                {} if filing.stem or self.edit.is_taken(fold(name)) else {"aliases": [name]}
            )
        elif (
            kind
            and kind.type == "context"
            and not entry.runtime.memory.loads_in_groups(entry.file.path)
        ):
            filing.place = self.edit.new_path(
                PERSONAL_FACTS if kind.variety == "domain" else USERS, filing.title
            )

    def holder_of(self, entry: Entry) -> Address | None:
        """Where the entry's whole text is, in a layer."""
        texts = (entry.text, self.siblings.relinked(entry, entry.in_context), entry.as_item)
        holders = [
            body for text in dict.fromkeys(texts) for body in self.edit.catalog.holders(text)
        ]
        own = [
            b
            for b in holders
            if is_live(b.path) and project_key(b.project) in ("", _project(entry))
        ]
        return Address.of_item(own[0].path, own[0].item) if own else None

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


def _project(entry: Entry) -> str:
    return project_key(entry.file.projects[0]) if len(entry.file.projects) == 1 else ""


def _doubt(entry: Entry) -> str | None:
    projects = entry.file.projects
    return f"it could belong to {' or '.join(projects)}" if len(projects) > 1 else None
