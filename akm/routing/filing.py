"""The gates and the bookkeeping, which are the same whoever chose the layer."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from akm.display import command
from akm.errors import AkmError, RefusedError
from akm.routing.authority import refuse_a_group
from akm.routing.copies import copies_of, held_as
from akm.routing.cues import set_cue
from akm.routing.decide import Decision
from akm.routing.header import incoming_note, known_fields, note_text
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Outcome, Request, Routed
from akm.routing.rescope import set_topic
from akm.routing.standing import standing_for
from akm.text import gist
from akm.text.frontmatter import Value, with_fields
from akm.text.links import links_in
from akm.text.remark import Remark, as_cue, as_topic
from akm.validation.procedures import missing_parts
from akm.vault import cumulative, items, pins
from akm.vault.audience import MINE, Standing, covers, lowest
from akm.vault.catalog import Address
from akm.vault.context import project_folder, project_notes, user_note
from akm.vault.edit import VaultEdit
from akm.vault.layers import FAILURES, INBOX, MEMORY, MEMORY_ITEM_LINES, SOURCES, is_live
from akm.vault.lessons import failure_line
from akm.vault.naming import project_key, slug
from akm.vault.note import Note, source_hash, stem_of
from akm.vault.sources import provenance
from akm.vault.standing import (
    AUDIENCE,
    ORIGIN,
    TOPIC,
    address_in,
    fields_for,
    standing_of,
    stored_origin,
)
from akm.vault.template import phrase
from akm.vault.trust import ADDED_SINCE, is_trusted
from akm.vault.waiting import REPLACES

KEPT_BY_AN_ITEM = ("akmReceived", "akmProject", "akmWhen", "akmBy", ORIGIN, AUDIENCE, TOPIC)
_RULE_CHARACTERS = 300
_ITEM_CHARACTERS = 2000
_COMPARED = 200  # the newest items of a list


@dataclass
class Filing:
    """One text on its way into the vault."""

    edit: VaultEdit
    request: Request
    incoming: Note
    decision: Decision
    extra_fields: dict[str, Value] = field(default_factory=dict)
    place: str | None = None  # the path, where an import has chosen it
    stem: str | None = None  # the file name, where other notes call it by that
    always_new: bool = False  # the caller has looked for duplicates
    advice: list[str] = field(default_factory=list)

    @property
    def body(self) -> str:
        return self.incoming.body.strip("\n")

    @property
    def project(self) -> str:
        return self.request.project or self.decision.project or self.incoming.get("akmProject")

    @property
    def cue(self) -> str:
        return as_cue(self.request.when or self.incoming.get("akmWhen"))

    @property
    def by(self) -> str:
        return self.request.by or "-".join(as_cue(self.incoming.get("akmBy")).split())

    @property
    def topic(self) -> str:
        return as_topic(self.request.topic or self.incoming.get(TOPIC))

    @cached_property
    def standing(self) -> Standing:
        standing, advice = standing_for(
            self.edit, self.request, self.incoming, self.decision, self.project
        )
        self.advice += advice
        return standing

    @property
    def title(self) -> str:
        named = self.request.title or self.incoming.get("title")
        if not named and self.request.file and not self.body.lstrip().startswith("#"):
            named = PurePath(self.request.file).stem
        return named or gist.title(self.body)

    @property
    def description(self) -> str:
        given = self.request.description or known_fields(self.incoming).get("description")
        return " ".join(str(given or "").split()) or gist.description(self.body or self.title)

    def file(self) -> Routed:
        kind = self.decision.kind
        copies = [] if self.always_new else copies_of(self.edit, self.body)
        if held := held_as(self.edit, copies, self.request, self.standing):
            return self._duplicate(held)
        waiting = self._waiting_among(copies)
        if self.request.into:
            return self._append_to_named()
        if kind is None:
            return self._duplicate(waiting) if waiting else self.to_inbox()
        if waiting:
            return self._out_of_inbox(waiting.path)
        if kind.layer == "operational-memory" and (rule := self._as_rule()):
            self.edit.log("Added a rule", rule)
            return self._reply("appended", rule)
        address = self._append(kind) or self._create(kind)
        self.edit.log(f"Filed as {kind.name}", address)
        if self.request.around and not self.cue and kind.type not in ("source", "handoff"):
            setting = command("agent", "cues", "set", str(address))
            self.advice.append(
                f"It has no cue, so only its own words recall it. Add one: {setting} 'CUE'"
            )
        return self._reply("appended" if address.item else "filed", address, self._point(address))

    def _waiting_among(self, copies: list[Address]) -> Address | None:
        """The copy in the inbox that this text settles. A proposal waits for the user."""
        listener = self.edit.vault.listener
        for copy in (copy for copy in copies if copy.path.startswith(INBOX)):
            note = self.edit.note(copy.path)
            if note.get(REPLACES) and self.decision.kind:
                continue
            if listener.in_group and not listener.may_retire(standing_of(note)):
                continue
            if project_key(note.project) in ("", project_key(self.project)):
                return copy
        return None

    def _duplicate(self, address: Address) -> Routed:
        edit = self.edit
        if not edit.vault.listener.in_group:
            self._reopen(address)
            self._make_latest(address)
            if self.request.when:
                set_cue(edit, address, self.cue)
            if self.request.topic:
                set_topic(edit, address, self.topic)
        in_a_layer = is_live(address.path) and not address.path.startswith(MEMORY)
        pointer = self._point(address) if in_a_layer else None
        edit.changes.summary = edit.changes.summary or f"Save {stem_of(address.path)} again"
        return self._reply("duplicate", address, pointer)

    def _reopen(self, address: Address) -> None:
        """Said again, a finished handoff is open."""
        edit, note = self.edit, self.edit.note(address.path)
        is_finished = note.get("akmType") == "handoff" and note.get("akmStatus") == "done"
        if is_finished and self.decision.chosen and not self.request.imported:
            edit.set_fields(note.path, {"akmStatus": None, "date modified": edit.today})
            edit.log("Reopened a handoff", address)

    def _make_latest(self, address: Address) -> None:
        """Moves a preference that is said again behind a later one that may have replaced it."""
        edit, note = self.edit, self.edit.note(address.path)
        item = note.item(address.item or "")
        if item is None or not self.decision.chosen or self.request.imported:
            return
        from akm.text.conflicts import disagreement  # its patterns are slow to compile

        later = [each for each in note.items if each.line > item.line][-_COMPARED:]
        is_ungoverned = item.line <= (items.neutral_end(note.text) or item.line)
        if not is_ungoverned or not any(disagreement(item.text, each.text) for each in later):
            return
        if not edit.vault.listener.may_retire(edit.standing(address)):
            return
        text = items.without_item(edit.text(note.path), item)
        remark = item.remark._replace(date=edit.today)
        below = items.neutral_end(text)
        edit.revise(note.path, items.with_item(text, item.text, item.id or "", below, remark))
        edit.log("Said again", address)

    def to_inbox(self) -> Routed:
        path = self._path(INBOX, self.title)
        fields = {"description": self.description, **self._given(), "akmReceived": self.edit.today}
        self._write(path, fields, f"{self.body}\n")
        self.edit.log("Put in the inbox", Address(path))
        self.advice.append(f"Say what it is: {command('mv', path, '--as')} TYPE")
        return self._reply("inbox", Address(path))

    def _out_of_inbox(self, path: str) -> Routed:
        """The waiting copy's header comes along."""
        waiting = self.edit.note(path)
        self.edit.delete(path)
        standing = self.standing
        if standing_of(waiting).origin == "outside":  # to file it is not to approve it
            standing = standing._replace(origin="outside")
        again = replace(self, request=replace(self.request, standing=standing))
        if not self.incoming.header.lines:
            return replace(again, incoming=incoming_note(waiting.text)).file()
        own = self.incoming.header.fields
        carried = {
            f"akmOriginal-{key}" if key in own else key: value
            for key, value in waiting.header.fields.items()
            if own.get(key) != value
        }
        merged = with_fields(self.incoming.text[: self.incoming.header.end] + waiting.body, carried)
        return replace(again, incoming=incoming_note(merged)).file()

    def _append_to_named(self) -> Routed:
        path, section = self.edit.catalog.find(self.request.into or "")
        if (
            path not in self.edit.catalog.listing.notes
            or not is_live(path)
            or path.startswith((SOURCES, MEMORY))
        ):
            raise AkmError(
                "not-appendable",
                f"{path} takes no additions: sources never change, and memory holds pointers. "
                "Route the text with --as.",
            )
        note = self.edit.note(path)
        refuse_a_group(self.edit, Address(path))
        if not covers(self.standing.audience, audience := standing_of(note).audience):
            raise AkmError(
                "not-appendable",
                f"{path} is for {audience}, and this text only for {self.standing.audience}. "
                "Route it with --as, and without --into.",
            )
        whole = self.request.text if self.incoming.header.lines else self.body
        beside = (self.request.title, self.request.description, self.request.source)
        whole = "\n".join([whole, *filter(None, beside)])  # an item has no header to keep these in
        section = self._section_for(note, section)
        address = self.edit.append_item(
            path, whole, note.get("akmProject"), section=section, remark=self._remark
        )
        self._checked(address)
        if is_trusted(note):
            self.edit.set_fields(path, {"trustLevel": "unverified", ADDED_SINCE: self.edit.today})
            self.advice.append(f"It is unverified again until: {command('verify', path)}")
        self.edit.log("Added to", address)
        return self._reply("appended", address, self._point(address))

    def _section_for(self, note: Note, named: str) -> str:
        """With none named, an addition to a document gets a section of its own, at the end."""
        if named and not named.startswith("^"):
            if note.section(named) is None:
                raise AkmError(
                    "note-not-found", f"{note.path} has no section `{named}`. See `akm show`."
                )
            return named
        is_cumulative = note.path in (
            user_note(self.edit.vault),
            *project_notes(self.edit.vault, note.get("akmProject")),
        )
        if is_cumulative or items.neutral_end(note.text) is None:
            return ""
        return phrase(self.edit.vault.settings.language, "additions")

    def _as_rule(self) -> Address | None:
        """A short rule is its own pointer. Any other is split into a body and a pointer."""
        body = self.body.strip()
        if (
            not self._is_short
            or not self._may_pin
            or self.project
            or self._needs_own_note
            or self.cue
            or self.standing.audience != MINE
        ):
            return None
        if any(
            not self.edit.catalog.files.resolve(k.target) or k.anchor
            for k in links_in(body)
            if k.wiki
        ):
            return None
        pinned = pins.remember(self.edit, "rules", body, self._remark)
        self.advice += [pinned.advice] if pinned.address and pinned.advice else []
        return pinned.address and self._checked(pinned.address)

    @property
    def _is_short(self) -> bool:
        return (
            self.body.strip().count("\n") < MEMORY_ITEM_LINES
            and len(self.body.strip()) <= _RULE_CHARACTERS
        )

    @property
    def _remark(self) -> Remark:
        return Remark(
            self.request.day or self.edit.today,
            self.by,
            cue=self.cue,
            imported=self.request.imported,
            origin=stored_origin(self.standing.origin, self.by),
            topic=self.topic,
        )

    @property
    def _may_pin(self) -> bool:
        return self.decision.chosen or self.request.pin

    @property
    def _needs_own_note(self) -> bool:
        """An item has no header to keep a title, an origin or unknown keys in."""
        keys = set(self.incoming.header.fields) - {"description", *KEPT_BY_AN_ITEM}
        request = self.request
        return bool(
            keys
            or request.source
            or request.compiled_from
            or request.origins
            or not self.body.strip()
            or (self.standing.origin == "outside" and not self.standing.is_kept)
        )

    def _append(self, kind: Kind) -> Address | None:
        """Preferences and one-line facts go on the user's or the project's cumulative note."""
        labelled = self.request.title or self.request.description
        one_line = "\n" not in self.body.strip() and not labelled
        fits = len(self.body) <= _ITEM_CHARACTERS and (
            one_line or kind.variety in (PREFERENCE, "memory")
        )
        is_rule = kind.layer == "operational-memory" and self._is_short
        if not (kind.layer == "context" or is_rule) or not fits or self._needs_own_note:
            return None
        audience = self.standing.audience
        if self.project:
            path = cumulative.project_note(self.edit, self.project, audience)
        elif is_rule:
            path = cumulative.rules_note(self.edit, audience)
        elif kind.variety in (PREFERENCE, "user"):
            path = cumulative.own_note(self.edit, audience)
        else:
            return None
        labels = {PREFERENCE: "preference", "constraint": "rule", "memory": "rule"}
        remark = self._remark._replace(kind=labels.get(kind.variety, "") if self.project else "")
        if self.request.title:
            self.advice.append("An item has no title, so --title was not kept.")
        return self._checked(self.edit.append_item(path, self.body, self.project, remark=remark))

    def _create(self, kind: Kind) -> Address:
        body, name, folder = f"{self.body}\n", self.title, kind.folder
        fields = self.edit.fields(self.description, kind.type, "unverified") | self._given()
        if kind.layer == "source":
            name = name if re.match(r"\d{4}-\d\d-\d\d", name) else f"{self.edit.today} {name}"
            fields |= {
                "trustLevel": "raw",
                "sourcePath": self._origin(),
                "akmSourceHash": source_hash(body),
            }
        elif kind.layer == "procedure" and (missing := missing_parts(body)):
            fields["trustLevel"] = "draft"
            self.advice.append(f"It is a draft: it has no {' and no '.join(missing)}.")
        elif kind.type == "context" and self.project:
            folder = project_folder(self.edit.vault, self.project)
        path = self._path(folder, name)
        namesakes = [] if self.always_new else self.edit.catalog.files.resolve(slug(name))
        if first := list(filter(self.edit.vault.hears, namesakes)):
            self.advice.append(
                f"{first[0]} has the same title. To add to that: {command('route', 'TEXT', '--into', first[0])}"
            )
        self._write(path, fields, body)
        return Address(path)

    def _write(self, path: str, fields: dict[str, Value], body: str) -> None:
        self.edit.create(path, note_text(self.incoming, fields, body))
        self._checked(Address(path))

    def _checked(self, address: Address) -> Address:
        """Reads back what was planned, so that no trick in a text or its header raises its standing."""
        stored, meant = self.edit.standing(address), self.standing
        is_raised = lowest(stored.origin, meant.origin) != stored.origin
        is_lost = address.item and not self.edit.note(address.path).item(address.item)
        if is_raised or is_lost or not covers(meant.audience, stored.audience):
            raise RefusedError(
                "frontmatter-invalid",
                "The text was not saved: its header or a comment in it imitates akm's own record. "
                "Take that out, or put it in a code block.",
            )
        return address

    def _path(self, folder: str, name: str) -> str:
        if self.stem:
            return f"{folder}/{self.stem}.md"
        return self.place or self.edit.new_path(folder, name)

    def _given(self) -> dict[str, Value]:
        request = self.request
        given: dict[str, Value] = {
            "title": request.title,
            "sourcePath": request.source,
            "akmProject": self.project,
            "akmWhen": self.cue,
            "akmBy": self.by,
            TOPIC: self.topic,
            "akmBranch": self._branch,
            **fields_for(self.standing, self.by),
            **(provenance(self.edit, request.compiled_from) if request.compiled_from else {}),
            "akmOrigins": list(request.origins),
        }
        return {key: value for key, value in given.items() if value} | self.extra_fields

    @property
    def _branch(self) -> str | None:
        around, kind = self.request.around, self.decision.kind
        is_handoff = kind is not None and kind.variety == "handoff"
        return around.repository.branch if is_handoff and around and around.repository else None

    def _origin(self) -> str:
        known = known_fields(self.incoming).get("sourcePath") or address_in(self.incoming)
        found = self.request.source or known or next(iter(self.request.origins), self.request.file)
        if not found:
            self.advice.append("Its origin is not recorded; next time give --source.")
        return str(found or "unknown")

    def _point(self, address: Address) -> Address | None:
        kind = self.decision.kind
        is_quotable = self.edit.standing(address).is_quotable
        belongs = kind is not None and kind.belongs_in_memory and is_quotable
        if self.edit.vault.listener.in_group:
            return None
        if self.request.pin or (belongs and self.decision.chosen):
            pinned = pins.pin(self.edit, address, self._gist(address))
            self.advice += [pinned.advice] if pinned.advice else []
            return pinned.address
        if belongs:
            pin = command("mv", str(address), "--pin")
            self.advice.append(f"For runtimes that only read files, pin it: {pin}")
        return None

    def _gist(self, address: Address) -> str:
        """A failure's pin says what to do, where its account does."""
        is_failure = address.path.startswith(FAILURES) and not address.item
        return failure_line(self.edit.note(address.path)) if is_failure else self.description

    def _reply(self, outcome: Outcome, address: Address, pointer: Address | None = None) -> Routed:
        note, decision = self.edit.note(address.path), self.decision
        waits = address.path.startswith(INBOX)
        standing = self.edit.standing(address)
        return Routed(
            outcome,
            layer=None if waits else note.layer,
            type=None if waits else note.get("akmType") or None,
            path=address.path,
            item=address.item,
            pointer=str(pointer) if pointer else None,
            confidence=decision.confidence,
            candidates=decision.candidates,
            reasons=decision.reasons,
            advice=self.advice,
            project=note.project or None,
            origin=standing.origin,
            audience=standing.audience,
        )
