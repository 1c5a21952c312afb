"""Importing the entries of runtimes' own memory."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from akm.adapters.import_record import ImportRecord
from akm.importing.entries import Entry
from akm.importing.plan import Line, Plan
from akm.progress import track
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import lessons_in
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Request
from akm.text.conflicts import disagreement
from akm.text.decoding import fold
from akm.text.frontmatter import Value, render
from akm.text.links import link_key, links_in
from akm.text.neighbours import Neighbours
from akm.text.secrets import find_secrets
from akm.text.similarity import body_key, overlap
from akm.text.terms import terms
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX, is_live
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key, safe_name

_SHORT = 400
_SAME_FACT = 0.7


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
    settle: Callable[[str, Decision], Decision] | None = None
    plan: Plan = field(default_factory=Plan)
    lines: dict[Entry, Line] = field(default_factory=dict)
    disputed: dict[Entry, Entry] = field(default_factory=dict)

    def run(self, entries: list[Entry]) -> None:
        self.lines = {entry: Line.of(entry.key, entry.origin, entry.text) for entry in entries}
        self.plan.entries += self.lines.values()
        known, kept = set(self.record.imported), set(self.record.kept)
        if not self.choices.staging:  # what was only staged, and still waits, can be filed now
            staged = set(self.record.staged)
            known -= {entry.key for entry in entries if entry.key in staged and self._waits(entry)}
        new = [entry for entry in entries if self._is_new(entry, known, kept)]
        for group in track(self._grouped(new), "Filing entries", least=50):
            self._file(group)
        keys = [entry.key for entry in new]
        self.record.imported += keys
        self.record.staged = (
            [*self.record.staged, *keys]
            if self.choices.staging
            else sorted(set(self.record.staged) - set(keys))
        )

    @cached_property
    def _linked(self) -> set[str]:
        return {link_key(link.target) for entry in self.lines for link in links_in(entry.text)}

    @cached_property
    def _examples(self) -> str:
        return self.edit.vault.read(EXAMPLES).text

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
        elif entry.key in known:
            line.reason = "it was imported before"
        elif entry.key in kept and not taken:
            line.reason = "you keep it native"
        else:
            line.reason = entry.never_imported() or (None if taken else entry.stays_native())
        return line.reason is None

    def _grouped(self, entries: list[Entry]) -> list[list[Entry]]:
        """One fact in several runtimes is one group. Entries that seem to disagree are noted."""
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
                and disagreement(first.text, second.text)
            ):
                self.disputed |= {first: second, second: first}
                self.plan.disagreements.append([first.key, second.key])
            elif (
                alike >= _SAME_FACT
                and first.runtime != second.runtime
                and (short[a] <= short[b] or short[b] <= short[a])
            ):
                groups[a] += groups.pop(b)
        return list(groups.values())

    def _file(self, group: list[Entry]) -> None:
        entry, origins = group[0], [each.origin.rpartition(":")[0] for each in group]
        line, holder = self.lines[entry], self.holder_of(entry)
        if holder:
            line.outcome, line.path = "duplicate", holder.path
            self._add_origins(holder, origins)
        else:
            dated = render({"date created": entry.day}) if entry.day else ""
            incoming = incoming_note(dated + entry.in_context)
            request = Request(
                entry.text,
                title=entry.title,
                description=entry.description,
                project=_project(entry) and entry.file.projects[0],
                origins=tuple(dict.fromkeys(origins)),
            )
            other = self.disputed.get(entry)
            extra: dict[str, Value] = {"akmDisagreesWith": other.origin} if other else {}
            filing = Filing(self.edit, request, incoming, self._decision(group), extra)
            name = entry.file.path.stem
            if (
                entry.file.form == "whole"
                and not entry.skill
                and not self.edit.is_taken(fold(name))
            ):
                ascii_only = self.edit.vault.settings.ascii_names
                if fold(name) in self._linked and safe_name(name, ascii_only=ascii_only) == name:
                    filing.stem = name  # its neighbours link to it by that name
                else:
                    extra["aliases"] = [name]
            line.take(filing.file())
            line.reason = "it seems to disagree with another" if other else _doubt(entry)
        for each in group[1:]:  # each other wording is kept too, as an item of the same note
            same = self.lines[each]
            same.outcome, same.layer, same.path = "duplicate", line.layer, line.path
            if (
                line.path
                and body_key(each.text) != body_key(entry.text)
                and not self.holder_of(each)
            ):
                self.edit.append_item(line.path, each.text, _project(each))

    def holder_of(self, entry: Entry) -> Address | None:
        """Where the entry's whole text is, in a layer."""
        holders = self.edit.catalog.holders(entry.text) or self.edit.catalog.holders(
            entry.in_context
        )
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
        guess = guess_for(entry, self._examples)
        if self.choices.staging or _doubt(entry) or any(each in self.disputed for each in group):
            return replace(guess, kind=None)
        if guess.kind is None and self.settle:
            guess = self.settle(entry.in_context, guess)
        return replace(guess, chosen=True)


def guess_for(entry: Entry, examples: str) -> Decision:
    text = entry.in_context
    if entry.skill:
        return settled(Kind("procedure", "skill"), text, "it is a skill")
    if entry.file.about in ("user", "failure"):
        kind = (
            Kind("context", PREFERENCE)
            if entry.file.about == "user"
            else Kind("evaluation", "failure-pattern")
        )
        return settled(kind, text, f"its file is about the {entry.file.about}")
    guess = decide(Request(text), incoming_note(text), lessons_in(examples))
    general = guess.kind is None or guess.kind.layer == "source"
    if entry.file.about == "project" or (_project(entry) and general):
        return settled(Kind("context", "project"), text, "it is from a project's memory")
    return guess


def _project(entry: Entry) -> str:
    return project_key(entry.file.projects[0]) if len(entry.file.projects) == 1 else ""


def _doubt(entry: Entry) -> str | None:
    projects = entry.file.projects
    return f"it could belong to {' or '.join(projects)}" if len(projects) > 1 else None
