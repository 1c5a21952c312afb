"""Importing a folder of notes, such as an Obsidian vault or an OKF bundle: one note per file."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from akm.adapters.import_record import ImportRecord, entry_key
from akm.changes.apply import StaleError
from akm.changes.blob import Blob
from akm.changes.gate import text_of
from akm.config import tilde
from akm.errors import AkmError
from akm.findings import report
from akm.importing.layout import kinds_of_folders, parse_map
from akm.importing.notes_folder import Folder
from akm.importing.own_bundle import originals_of
from akm.importing.plan import Line, Plan
from akm.importing.updating import may_follow, remember, update
from akm.progress import track
from akm.routing.ask import Asker, Described
from akm.routing.decide import Decision, settled
from akm.routing.filing import Filing
from akm.routing.header import header_fault, incoming_note
from akm.routing.kinds import Kind
from akm.routing.request import Request
from akm.routing.standing import lowered_by_header, with_standing
from akm.secrets import find_secrets
from akm.text import canvas
from akm.text.decoding import MAX_BYTES, fold
from akm.text.links import Link, link_key, links_in, retarget
from akm.vault.audience import Standing
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX, LAYERS, SOURCES
from akm.vault.lists import EXAMPLES
from akm.vault.naming import safe_name
from akm.vault.note import stem_of

_A_VAULT = 20  # files, from which an unsure note at the top goes where its neighbours do
_MAX_ATTACHMENT = 5 * MAX_BYTES


@dataclass
class FolderImport:
    """First every file gets its place, so that links can be rewritten before any note is filed."""

    edit: VaultEdit
    record: ImportRecord
    folder: Folder
    standing: Standing  # of its notes, unless a note's own header lowers that
    asker: Asker | None = None
    mapped: Sequence[str] = ()
    plan: Plan = field(default_factory=Plan)
    places: dict[str, str] = field(default_factory=dict)
    by_alias: dict[str, str] = field(default_factory=dict)
    _changed: dict[str, Line] = field(default_factory=dict)  # since an earlier import
    _originals: dict[str, str] = field(default_factory=dict)  # of a bundle of this vault

    def run(self) -> None:
        self._originals = originals_of(self.folder, self.edit.catalog)
        texts, lines = self._read()
        linked = {
            self.folder.resolve(k.target, name)
            for name, text in texts.items()
            for k in links_in(text)
        }
        for name in sorted(set(self.folder.files) - set(self.folder.notes())):
            self._attach(name, is_linked=name in linked)
        decisions = self._decide(texts, lines, linked)
        for name in decisions:
            aliases = incoming_note(texts[name]).get_list("aliases")
            self.by_alias |= dict.fromkeys(map(fold, filter(None, aliases)), self.places[name])
        for name in track(list(decisions), "Filing notes", least=50):
            self._file(name, texts[name], decisions[name], lines[name])
        for name, line in self._changed.items():
            self._update(name, texts[name], line)
        for name in filter(canvas.is_canvas, self.places):
            self.edit.write(
                self.places[name], self._relinked(name, self.edit.text(self.places[name]))
            )
        self.record.imported += [lines[name].id for name in texts if name in self.places]
        places = {str(self.folder.root / name): place for name, place in self.places.items()}
        self.record.places = places | self.record.places

    def _decide(
        self, texts: dict[str, str], lines: dict[str, Line], linked: set[str | None]
    ) -> dict[str, Decision]:
        """Two files are two notes, also where their texts are equal."""
        notes = {name: incoming_note(text) for name, text in texts.items()}
        folders = {
            "/".join(name.split("/")[:depth])
            for name in self.folder.files
            for depth in range(name.count("/") + 1)
        }
        by_folder = kinds_of_folders(notes, parse_map(self.mapped, folders))
        examples, decisions = self.edit.vault.read(EXAMPLES).text, dict[str, Decision]()
        for name in track(list(texts), "Classifying notes", least=50):
            note, line, place = notes[name], lines[name], str(self.folder.root / name)
            if not texts[name].strip() and name not in linked:
                line.reason = "it is empty"
            elif place in self.record.places and self.edit.exists(self.record.places[place]):
                self.places[name], self._changed[name] = self.record.places[place], line
            elif held := self._originals.get(name) or self._held(name, note.body):
                line.outcome, line.path = "duplicate", held
                self.places[name] = held
            else:
                decisions[name] = self._decision(name, texts[name], examples, by_folder)
                self.places[name] = self._place(name, decisions[name])
        return decisions

    def _decision(
        self, name: str, text: str, examples: str, by_folder: dict[str, tuple[Kind, str]]
    ) -> Decision:
        """A note at the top is in no folder, so its own text decides, as far as it can."""
        kind, reason = by_folder[folder := name.rpartition("/")[0]]
        note = incoming_note(text)
        if (
            self.folder.is_bundle
            or note.get("akmLayer")
            or note.get("akmType")
            or not (folder or "--map" in reason)
        ):
            own = self.folder.decision(text, examples)
            own = self.asker.answered(note.body, own) if self.asker and not own.kind else own
            if own.kind or len(self.folder.files) < _A_VAULT:
                return own
        return settled(kind, note.body, reason)

    def _update(self, name: str, text: str, line: Line) -> None:
        body = incoming_note(self._relinked(name, text)).body
        place = str(self.folder.root / name)
        standing = lowered_by_header(self.standing, incoming_note(text))
        # The user's own folder may update a note that they have opened or narrowed since.
        is_ours = standing.origin == "user" or may_follow(self.edit, self.record, place, standing)
        if not (is_ours and update(self.edit, self.record, place, body, line)):
            waits = Decision(None, 0, [])
            self.places[name] = self._place(name, waits)
            self._file(name, text, waits, line)

    def _read(self) -> tuple[dict[str, str], dict[str, Line]]:
        """The texts that are new, and a line of the plan for every note."""
        texts, lines = {}, {}
        known = set(self.record.imported)
        for name in self.folder.notes():
            path = self.folder.root / name
            try:
                text, reason = self.folder.text(name), None
            except (AkmError, OSError) as error:
                text, reason = "", str(error)
            line = lines[name] = Line.of(
                entry_key(path, text), tilde(path), incoming_note(text).body
            )
            self.plan.entries.append(line)
            if reason or (self.folder.is_bundle and path.name in ("index.md", "log.md")):
                line.reason = reason or "it is the bundle's own index"
            elif secrets := find_secrets(f"{text}\n{name}"):
                self.plan.hold_back(line, str(path), 1, text, secrets[0])
            elif line.id in known:
                line.reason = "it was imported before"
                if place := self.record.places.get(str(path)):
                    self.places[name] = place
            else:
                texts[name] = text
                if doubt := self.folder.doubts.get(name):
                    self.plan.findings.append(report("encoding-guessed", doubt, path))
                if fault := header_fault(text):
                    line.reason = f"{fault}. It is kept as a code block"
        return texts, lines

    def _held(self, name: str, body: str) -> str | None:
        """The same text under the same name, as when another machine has imported this folder."""
        holders = self.edit.catalog.holders(body) if body.strip() else []
        return next(
            (
                each.path
                for each in holders
                if fold(stem_of(each.path)).endswith(fold(stem_of(name)))
            ),
            None,
        )

    def _place(self, name: str, decision: Decision) -> str:
        """The file keeps its name where it can, so that most links stay as they were written."""
        edit, kind, ascii_only = self.edit, decision.kind, self.edit.vault.settings.ascii_names
        stem = safe_name(stem_of(name), ascii_only=ascii_only)
        if kind and kind.layer == "source" and not stem[:4].isdigit():
            stem = f"{edit.today}-{stem}"
        own = [safe_name(part, ascii_only=ascii_only) for part in name.split("/")[:-1]]
        folder = kind.folder if kind else INBOX
        if kind and own and not self.folder.is_bundle:
            folder = "/".join(
                [
                    folder
                    if kind.layer in ("context", "operational-memory")
                    else LAYERS[kind.layer].folder,
                    *own,
                ]
            )
        path = f"{folder}/{edit.namer.distinct(stem)}.md"
        edit.catalog.reserve(path)
        return path

    def _attach(self, name: str, *, is_linked: bool) -> None:
        path = self.folder.root / name
        line = Line(entry_key(path, ""), tilde(path), path.name)
        self.plan.entries.append(line)
        if not is_linked or path.stat().st_size > _MAX_ATTACHMENT:
            line.reason = (
                f"it is larger than {_MAX_ATTACHMENT >> 20} MB"
                if is_linked
                else "no note links to this file"
            )
            return
        if name in self._originals:
            line.outcome = "duplicate"
            line.path = self.places[name] = self._originals[name]
            return
        if (content := Blob.of(path)) is None:
            raise StaleError(path)
        if secrets := find_secrets(text := f"{text_of(content)}\n{name}"):
            self.plan.hold_back(line, str(path), 1, text, secrets[0])
            return
        stem, root = (
            safe_name(path.stem, ascii_only=self.edit.vault.settings.ascii_names),
            self.edit.vault.root,
        )
        place = f"{SOURCES}/attachments/{stem}{path.suffix}"
        if self.edit.changes.peek(root / place) != content and self.edit.catalog.is_taken(
            fold(stem + path.suffix)
        ):
            place = f"{SOURCES}/attachments/{stem}-{content.digest[:6]}{path.suffix}"
        if (there := self.edit.changes.peek(root / place)) not in (None, content):
            raise AkmError("exists", f"{place} is another file; nothing was changed. Rename it.")
        line.outcome = "duplicate" if there else "filed"
        line.layer, line.path = "source", place
        self.edit.changes.write(root / place, content)
        self.edit.catalog.reserve(place)
        self.places[name] = place

    def _relinked(self, name: str, text: str) -> str:
        place = self.places[name]

        def moved(link: Link) -> str | None:
            new = self.places.get(self.folder.resolve(link.target, name) or "")
            new = new or self.by_alias.get(fold(link.target) if link.wiki else "")
            if new is None or (link.wiki and link_key(link.target) == fold(stem_of(new))):
                return None
            if link.is_card:
                return new
            return stem_of(new) if link.wiki else posixpath.relpath(new, posixpath.dirname(place))

        return (canvas.retarget if canvas.is_canvas(name) else retarget)(
            text, moved, lambda _: True
        )

    def _file(self, name: str, text: str, decision: Decision, line: Line) -> None:
        place = self.places[name]

        original, text = text, self._relinked(name, text)
        said = self.asker.described(incoming_note(original).body) if self.asker else Described()
        request = Request(text, file=name, origins=(line.origin,), when=said.when)
        is_source = decision.kind is not None and decision.kind.layer == "source"
        standing = self.standing._replace(origin="outside") if is_source else self.standing
        request = with_standing(request, standing, incoming_note(text))
        line.take(
            Filing(
                self.edit, request, incoming_note(text), decision, place=place, always_new=True
            ).file()
        )

        if line.outcome == "filed":
            remember(self.edit, self.record, str(self.folder.root / name), place)
