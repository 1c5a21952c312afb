"""Putting a text in its place, which is the same whoever chose the layer."""

import re
from dataclasses import dataclass, replace

from akm.display import command
from akm.routing.additions import add_to_note
from akm.routing.arrival import Arrival
from akm.routing.copies import copies_of, held_as
from akm.routing.header import known_fields, note_text, with_both_headers
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Outcome, Routed
from akm.routing.said_again import renew
from akm.text.frontmatter import Value
from akm.text.links import links_in
from akm.validation.procedures import missing_parts
from akm.vault import cumulative, pins
from akm.vault.audience import MINE
from akm.vault.catalog import Address
from akm.vault.context import project_folder
from akm.vault.layers import FAILURES, INBOX, MEMORY, MEMORY_ITEM_LINES, is_live
from akm.vault.lessons import failure_line
from akm.vault.naming import project_key, slug
from akm.vault.note import source_hash, stem_of
from akm.vault.standing import (
    address_in,
    standing_of,
)
from akm.vault.waiting import REPLACES

_RULE_CHARACTERS = 300
_ITEM_CHARACTERS = 2000
# In a project's note, an item's remark says what it is. One that says nothing is a fact.
_ITEM_KINDS = {PREFERENCE: "preference", "constraint": "rule", "memory": "rule"}


@dataclass
class Filing(Arrival):
    """Puts one text in its place: in a list, in a note of its own, or in the inbox."""

    place: str | None = None  # the path, where an import has chosen it
    stem: str | None = None  # the file name, where other notes call it by that
    always_new: bool = False  # the caller has looked for duplicates

    def file(self) -> Routed:
        """Plans the text into the vault, unless the vault holds it already."""
        copies = []
        if not self.always_new:
            copies = copies_of(self.edit, self.body)
        held = held_as(self.edit, copies, self.request, self.standing)
        if held:
            return self._duplicate(held)
        if self.request.into:
            address = add_to_note(self)
            return self._reply("appended", address, self._point(address))

        kind = self.decision.kind
        waiting = self._waiting_among(copies)
        if waiting and kind:
            return self._out_of_inbox(waiting.path)
        if waiting:
            return self._duplicate(waiting)
        if kind:
            return self._file_as(kind)
        return self.to_inbox()

    def to_inbox(self) -> Routed:
        """Leaves the text in the inbox, for the user to decide on."""
        path = self._path(INBOX, self.title)
        fields = {
            "description": self.description,
            **self.own_fields(),
            "akmReceived": self.edit.today,
        }
        address = self._write(path, fields)
        self.edit.log("Put in the inbox", address)
        self.advice.append(f"Say what it is: {command('mv', path, '--as')} TYPE")
        return self._reply("inbox", address)

    def _file_as(self, kind: Kind) -> Routed:
        """Files a new text of a known kind: as a short rule, as an item, or as a note."""
        rule = kind.layer == "operational-memory" and self._as_rule()
        if rule:
            self.edit.log("Added a rule", rule)
            return self._reply("appended", rule)
        address = self._as_item(kind) or self._as_note(kind)
        self.edit.log(f"Filed as {kind.name}", address)
        if self.request.around and not self.cue and kind.type not in ("source", "handoff"):
            self.advice.append(self._advice_on_a_cue(address))
        outcome: Outcome = "appended" if address.item else "filed"
        return self._reply(outcome, address, self._point(address))

    def _advice_on_a_cue(self, address: Address) -> str:
        """Tells the caller how to give a cue to a body that has none."""
        words = ["cues", "set", str(address)]
        if not self.edit.vault.listener.is_user:
            words.insert(0, "agent")
        return f"It has no cue, so only its own words recall it. Add one: {command(*words)} 'CUE'"

    def _waiting_among(self, copies: list[Address]) -> Address | None:
        """Finds the copy in the inbox that this text settles. A proposal waits for the user."""
        listener = self.edit.vault.listener
        for copy in copies:
            note = self.edit.note(copy.path)
            if not copy.path.startswith(INBOX) or (note.get(REPLACES) and self.decision.kind):
                continue
            if listener.in_group and not listener.may_retire(standing_of(note)):
                continue
            if project_key(note.project) in ("", project_key(self.project)):
                return copy
        return None

    def _duplicate(self, address: Address) -> Routed:
        """Answers for a text that is at this address already. It may still get a cue or a pin."""
        renew(self, address)
        pointer = None
        if is_live(address.path) and not address.path.startswith(MEMORY):
            pointer = self._point(address)
        changes = self.edit.changes
        changes.summary = changes.summary or f"Save {stem_of(address.path)} again"
        return self._reply("duplicate", address, pointer)

    def _out_of_inbox(self, path: str) -> Routed:
        """Files the text in place of its copy in the inbox, whose header comes along."""
        waiting = self.edit.note(path)
        self.edit.delete(path)
        standing = self.standing
        if standing_of(waiting).origin == "outside":  # to file it is not to approve it
            standing = standing._replace(origin="outside")
        request = replace(self.request, standing=standing)
        return replace(
            self, request=request, incoming=with_both_headers(self.incoming, waiting)
        ).file()

    def _as_rule(self) -> Address | None:
        """Adds a short rule to the start files, where it is its own pin. It is None for any other."""
        if self.topic:
            return None  # it is for one situation, and every session reads the start files
        body = self.body.strip()
        may_pin = self.decision.chosen or self.request.pin
        is_for_all = not self.project and self.standing.audience == MINE
        if not may_pin or not is_for_all or not self._is_short or self.needs_own_note or self.cue:
            return None
        for link in links_in(body):
            if link.wiki and (link.anchor or not self.edit.catalog.files.resolve(link.target)):
                return None  # there it would count as a broken pin
        pinned = pins.remember(self.edit, "rules", body, self.remark)
        if pinned.address is None:
            return None
        self._advise(pinned.advice)
        return self.checked(pinned.address)

    @property
    def _is_short(self) -> bool:
        """Whether the text has few enough lines and characters to be a rule in a list."""
        body = self.body.strip()
        return body.count("\n") < MEMORY_ITEM_LINES and len(body) <= _RULE_CHARACTERS

    def _as_item(self, kind: Kind) -> Address | None:
        """Adds a preference, a rule or a one-line fact to its list. It is None for any other text."""
        path = self._fits_an_item(kind) and self._list_for(kind)
        if not path:
            return None
        remark = self.remark
        if self.project:
            remark = remark._replace(kind=_ITEM_KINDS.get(kind.variety, ""))
        if self.request.title:
            self.advice.append("An item has no title, so --title was not kept.")
        return self.checked(self.edit.append_item(path, self.body, self.project, remark=remark))

    def _fits_an_item(self, kind: Kind) -> bool:
        """Tells whether the text can be a bullet in a list, instead of a note of its own."""
        is_short_rule = kind.layer == "operational-memory" and self._is_short
        if kind.layer != "context" and not is_short_rule:
            return False
        if len(self.body) > _ITEM_CHARACTERS or self.needs_own_note:
            return False
        is_labelled = self.request.title or self.request.description
        is_one_line = "\n" not in self.body.strip()
        return kind.variety in (PREFERENCE, "memory") or (is_one_line and not is_labelled)

    def _list_for(self, kind: Kind) -> str | None:
        """Gives the path of the list that takes items of this kind, if there is one."""
        audience = self.standing.audience
        if self.project:
            return cumulative.project_note(self.edit, self.project, audience)
        if kind.layer == "operational-memory":
            return cumulative.rules_note(self.edit, audience)
        if kind.variety in (PREFERENCE, "user"):
            return cumulative.own_note(self.edit, audience)
        return None

    def _as_note(self, kind: Kind) -> Address:
        """Writes the text as a note of its own, with the name and the fields that its layer wants."""
        name = self.title
        folder = kind.folder
        fields = self.edit.fields(self.description, kind.type, "unverified") | self.own_fields()
        if self.request.day:
            fields["date created"] = self.request.day
        if kind.layer == "source":
            if not re.match(r"\d{4}-\d\d-\d\d", name):
                name = f"{self.edit.today} {name}"
            fields["trustLevel"] = "raw"
            fields["sourcePath"] = self._source_path()
            fields["akmSourceHash"] = source_hash(self.body)
        elif kind.layer == "procedure":
            missing = missing_parts(f"{self.body}\n")
            if missing:
                fields["trustLevel"] = "draft"
                self.advice.append(f"It is a draft: it has no {' and no '.join(missing)}.")
        elif kind.type == "context" and self.project:
            folder = project_folder(self.edit.vault, self.project)
        if not self.always_new:
            self._mention_namesake(name)
        return self._write(self._path(folder, name), fields)

    def _mention_namesake(self, name: str) -> None:
        """Tells the caller of a note with the same title, which they may have meant to add to."""
        for path in self.edit.catalog.files.resolve(slug(name)):
            if self.edit.vault.hears(path):
                adding = command("route", "TEXT", "--into", path)
                self.advice.append(f"{path} has the same title. To add to that: {adding}")
                return

    def _write(self, path: str, fields: dict[str, Value]) -> Address:
        """Plans a note of the text with these header fields, checks it, and gives its address."""
        self.edit.create(path, note_text(self.incoming, fields, f"{self.body}\n"))
        return self.checked(Address(path))

    def _path(self, folder: str, name: str) -> str:
        """Gives the new note's path: by the stem or place set for it, or else a free one."""
        if self.stem:
            return f"{folder}/{self.stem}.md"
        return self.place or self.edit.new_path(folder, name)

    def _source_path(self) -> str:
        """Says where a source came from, by the best that is known of it."""
        request = self.request
        in_header = known_fields(self.incoming).get("sourcePath") or address_in(self.incoming)
        found = request.source or in_header or next(iter(request.origins), request.file)
        if not found:
            self.advice.append("Its origin is not recorded; next time give --source.")
        return str(found or "unknown")

    def _point(self, address: Address) -> Address | None:
        """Pins a body that was asked for, or chosen as a kind that every session needs. Returns the pin."""
        if self.edit.vault.listener.in_group:
            return None
        kind = self.decision.kind
        belongs = kind and kind.belongs_in_memory and self.edit.standing(address).is_quotable
        if self.request.pin or (belongs and self.decision.chosen):
            pinned = pins.pin(
                self.edit, address, self._words_of_pin(address), asked_for=self.request.pin
            )
            self._advise(pinned.advice)
            return pinned.address
        if belongs:
            pinning = command("mv", str(address), "--pin")
            self.advice.append(f"For runtimes that only read files, pin it: {pinning}")
        return None

    def _words_of_pin(self, address: Address) -> str:
        """Gives the words for a pin: a failure's own line, or else the text's description."""
        if address.path.startswith(FAILURES) and not address.item:
            return failure_line(self.edit.note(address.path))
        return self.description

    def _advise(self, advice: str) -> None:
        """Adds a piece of advice to the reply, unless it is empty."""
        if advice:
            self.advice.append(advice)

    def _reply(self, outcome: Outcome, address: Address, pointer: Address | None = None) -> Routed:
        """Builds the result that tells the caller where the text went, why, and who may hear it."""
        note = self.edit.note(address.path)
        standing = self.edit.standing(address)
        routed = Routed(
            outcome,
            path=address.path,
            item=address.item,
            pointer=str(pointer) if pointer else None,
            confidence=self.decision.confidence,
            candidates=self.decision.candidates,
            reasons=self.decision.reasons,
            advice=self.advice,
            project=note.project or None,
            origin=standing.origin,
            audience=standing.audience,
        )
        if address.path.startswith(INBOX):
            return routed
        return replace(routed, layer=note.layer, type=note.get("akmType") or None)
