"""The gates and the bookkeeping, which are the same whoever chose the layer."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from akm.errors import AkmError
from akm.layout import command
from akm.routing.cues import set_cue
from akm.routing.decide import Decision, origin_in
from akm.routing.header import incoming_note, known_fields, note_text
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Outcome, Request, Routed
from akm.text import gist
from akm.text.frontmatter import Value, with_fields
from akm.text.links import links_in
from akm.text.remark import Remark, as_cue
from akm.validation.procedures import missing_parts
from akm.vault import cumulative, items, pins
from akm.vault.cache.bodies import Body
from akm.vault.catalog import Address
from akm.vault.context import project_folder, project_notes, user_note
from akm.vault.edit import VaultEdit
from akm.vault.layers import FAILURES, INBOX, MEMORY, MEMORY_ITEM_LINES, SOURCES, is_live
from akm.vault.memos import failure_line, is_overruled
from akm.vault.naming import project_key, slug
from akm.vault.note import Note, source_hash, stem_of
from akm.vault.sources import provenance
from akm.vault.template import phrase
from akm.vault.trust import ADDED_SINCE, is_trusted

KEPT_BY_AN_ITEM = ("akmReceived", "akmProject", "akmWhen", "akmBy")
_RULE_CHARACTERS = 300
_ITEM_CHARACTERS = 2000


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
        holders = self._holders()
        if filed := [body for body in holders if is_live(body.path)]:
            return self._duplicate(filed[0])
        if self.request.into:
            return self._append_to_named()
        if kind is None:
            return self._duplicate(holders[0]) if holders else self._to_inbox()
        if holders:
            return self._out_of_inbox(holders[0].path)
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

    def _holders(self) -> list[Body]:
        """The same text for another project is another fact."""
        same = (
            self.edit.catalog.holders(self.body)
            if self.body.strip() and not self.always_new
            else []
        )
        return [
            body
            for body in same
            if project_key(body.project) == project_key(self.project)
            or (body.path.startswith(INBOX) and not body.project)
        ]

    def _duplicate(self, holder: Body) -> Routed:
        address = Address.of_item(holder.path, holder.item)
        self._renew(address)
        if self.request.when:
            set_cue(self.edit, address, self.cue)
        in_a_layer = is_live(holder.path) and not holder.path.startswith(MEMORY)
        pointer = self._point(address) if in_a_layer else None
        self.edit.changes.summary = self.edit.changes.summary or f"Pin {stem_of(holder.path)}"
        return self._reply("duplicate", address, pointer)

    def _renew(self, address: Address) -> None:
        """Said again, a finished handoff is open, and an overruled preference is the current one."""
        edit, note = self.edit, self.edit.note(address.path)
        if not self.decision.chosen or self.request.imported:
            return
        if note.get("akmType") == "handoff" and note.get("akmStatus") == "done":
            edit.set_fields(note.path, {"akmStatus": None, "date modified": edit.today})
            edit.log("Reopened a handoff", address)
        elif (item := note.item(address.item or "")) and is_overruled(note, item.id):
            pins.unpin(edit, address)
            edit.revise(
                note.path,
                items.without_item(
                    edit.text(note.path), edit.note(note.path).item(item.id or "") or item
                ),
            )
            text, remark = edit.text(note.path), item.remark._replace(date=edit.today)
            edit.revise(
                note.path,
                items.with_item(text, item.text, item.id or "", items.neutral_end(text), remark),
            )
            edit.log("Current again", address)
            self.advice.append("It is the current one again.")

    def _to_inbox(self) -> Routed:
        path = self._path(INBOX, self.title)
        fields = {"description": self.description, **self._given(), "akmReceived": self.edit.today}
        self.edit.create(path, note_text(self.incoming, fields, f"{self.body}\n"))
        self.edit.log("Put in the inbox", Address(path))
        self.advice.append(f"Say what it is: {command('mv', path, '--as')} TYPE")
        return self._reply("inbox", Address(path))

    def _out_of_inbox(self, path: str) -> Routed:
        """The waiting copy's header comes along."""
        waiting = self.edit.note(path)
        self.edit.delete(path)
        if not self.incoming.header.lines:
            return replace(self, incoming=incoming_note(waiting.text)).file()
        own = self.incoming.header.fields
        carried = {
            f"akmOriginal-{key}" if key in own else key: value
            for key, value in waiting.header.fields.items()
            if own.get(key) != value
        }
        merged = with_fields(self.incoming.text[: self.incoming.header.end] + waiting.body, carried)
        return replace(self, incoming=incoming_note(merged)).file()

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
        whole = self.request.text if self.incoming.header.lines else self.body
        beside = (self.request.title, self.request.description, self.request.source)
        whole = "\n".join([whole, *filter(None, beside)])  # an item has no header to keep these in
        section = self._section_for(note, section)
        address = self.edit.append_item(
            path, whole, note.get("akmProject"), section=section, remark=self._remark
        )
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
        return pinned.address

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
        if self.project:
            path = cumulative.project_note(self.edit, self.project)
        elif is_rule:
            path = cumulative.rules_note(self.edit)
        elif kind.variety in (PREFERENCE, "user"):
            path = cumulative.own_note(self.edit)
        else:
            return None
        labels = {PREFERENCE: "preference", "constraint": "rule", "memory": "rule"}
        remark = self._remark._replace(kind=labels.get(kind.variety, "") if self.project else "")
        if self.request.title:
            self.advice.append("An item has no title, so --title was not kept.")
        return self.edit.append_item(path, self.body, self.project, remark=remark)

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
        if not self.always_new and (first := self.edit.catalog.files.resolve(slug(name))):
            self.advice.append(
                f"{first[0]} has the same title. To add to that: {command('route', 'TEXT', '--into', first[0])}"
            )
        self.edit.create(path, note_text(self.incoming, fields, body))
        return Address(path)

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
            **(provenance(self.edit, request.compiled_from) if request.compiled_from else {}),
            "akmOrigins": list(request.origins),
        }
        return {key: value for key, value in given.items() if value} | self.extra_fields

    def _origin(self) -> str:
        known = known_fields(self.incoming).get("sourcePath") or origin_in(self.incoming)
        found = self.request.source or known or next(iter(self.request.origins), self.request.file)
        if not found:
            self.advice.append("Its origin is not recorded; next time give --source.")
        return str(found or "unknown")

    def _point(self, address: Address) -> Address | None:
        kind = self.decision.kind
        belongs = kind is not None and kind.belongs_in_memory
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
        )
