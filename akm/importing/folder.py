"""Importing a folder of notes, such as an Obsidian vault or an OKF bundle: one note per file."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from akm.adapters.import_record import ImportRecord, entry_key
from akm.changes.apply import StaleError
from akm.changes.blob import Blob
from akm.changes.gate import text_of
from akm.config import tilde
from akm.errors import AkmError
from akm.findings import report
from akm.importing.plan import Line, Plan
from akm.progress import track
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import lessons_in
from akm.routing.filing import Filing
from akm.routing.header import header_fault, incoming_note
from akm.routing.kinds import Kind, kind_named
from akm.routing.request import Request
from akm.text import canvas
from akm.text.decoding import MAX_BYTES, decode, fold, printable
from akm.text.frontmatter import foreign_fields
from akm.text.links import Link, link_key, links_in, retarget
from akm.text.secrets import find_secrets
from akm.text.similarity import body_key
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX, SOURCES
from akm.vault.lists import EXAMPLES
from akm.vault.naming import safe_name
from akm.vault.note import stem_of
from akm.vault.resolver import Resolver

_MAX_ATTACHMENT = 5 * MAX_BYTES


class Folder:
    """The files below a folder, by relative path, and where their links lead."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(self._walk())
        self._resolver = Resolver(self.files)
        self.is_bundle = False
        self.doubts: dict[str, str] = {}  # about the encodings of the files read so far
        with suppress(AkmError, OSError):
            self.is_bundle = "okf_version" in foreign_fields(self.text("index.md"))

    def notes(self) -> list[str]:
        return [name for name in self.files if name.lower().endswith(".md")]

    def text(self, name: str) -> str:
        """Raises AkmError for what is not a note's text."""
        if (self.root / name).stat().st_size > MAX_BYTES:
            raise AkmError("too-large", f"it is larger than {MAX_BYTES >> 20} MB")
        file = decode((self.root / name).read_bytes(), "it")
        self.doubts |= {name: file.doubt} if file.doubt else {}
        return printable(file.text)

    def resolve(self, target: str, source: str) -> str | None:
        """Where several files fit, Obsidian takes the one with the shortest path."""
        return min(self._resolver.resolve(target, source), key=len, default=None)

    def decision(self, text: str, examples: str) -> Decision:
        note = incoming_note(text)
        if kind := kind_named(note.get("type")) if self.is_bundle else None:
            return settled(kind, note.body, "the bundle names its type")
        if not note.body.strip():
            return settled(
                Kind("knowledge", "concept"), text, "it is an empty note that others link to"
            )
        return decide(Request(text), note, lessons_in(examples))

    def _walk(self) -> Iterator[str]:
        for parent, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
            for path in (Path(parent, name) for name in names if name[0] != "."):
                name = path.relative_to(self.root).as_posix()
                if path.is_file() and not path.is_symlink() and printable(name) == name:
                    yield name


@dataclass
class FolderImport:
    """First every file gets its place, so that links can be rewritten before any note is filed."""

    edit: VaultEdit
    record: ImportRecord
    folder: Folder
    settle: Callable[[str, Decision], Decision] | None = None
    plan: Plan = field(default_factory=Plan)
    places: dict[str, str] = field(default_factory=dict)
    by_alias: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        texts, lines = self._read()
        linked = {
            self.folder.resolve(k.target, name)
            for name, text in texts.items()
            for k in links_in(text)
        }
        for name in sorted(set(self.folder.files) - set(self.folder.notes())):
            self._attach(name, is_linked=name in linked)
        examples, firsts = self.edit.vault.read(EXAMPLES).text, dict[str, str]()
        decisions: dict[str, Decision] = {}
        for name in track(list(texts), "Classifying notes", least=50):
            text, line = texts[name], lines[name]
            body = incoming_note(text).body
            if not text.strip() and name not in linked:
                line.reason = "it is empty"
            elif held := self._held(body, text, firsts):
                line.outcome, line.path = "duplicate", held
                self.places[name] = held
            else:
                decision = self.folder.decision(text, examples)
                decisions[name] = (
                    self.settle(body, decision) if self.settle and not decision.kind else decision
                )
                self.places[name] = firsts[body_key(text)] = self._place(name, decisions[name])
        for name in decisions:
            aliases = incoming_note(texts[name]).get_list("aliases")
            self.by_alias |= dict.fromkeys(map(fold, filter(None, aliases)), self.places[name])
        for name in track(list(decisions), "Filing notes", least=50):
            self._file(name, texts[name], decisions[name], lines[name])
        for name in filter(canvas.is_canvas, self.places):
            self.edit.write(
                self.places[name], self._relinked(name, self.edit.text(self.places[name]))
            )
        self.record.imported += [lines[name].id for name in texts if name in self.places]
        self.record.places |= {
            str(self.folder.root / name): place for name, place in self.places.items()
        }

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
                if earlier := self.record.places.get(str(path)):
                    line.reason = f"it has changed since it was imported as {earlier}; archive that"
        return texts, lines

    def _held(self, body: str, text: str, firsts: dict[str, str]) -> str | None:
        if not body.strip():
            return None
        holders = self.edit.catalog.holders(body)
        return firsts.get(body_key(text)) or (holders[0].path if holders else None)

    def _place(self, name: str, decision: Decision) -> str:
        """The file keeps its name where it can, so that most links stay as they were written."""
        edit, kind = self.edit, decision.kind
        stem = safe_name(stem_of(name), ascii_only=edit.vault.settings.ascii_names)
        if kind and kind.layer == "source" and not stem[:4].isdigit():
            stem = f"{edit.today}-{stem}"
        path = f"{kind.folder if kind else INBOX}/{edit.namer.distinct(stem)}.md"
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

        text = self._relinked(name, text)
        request = Request(text, file=name, origins=(line.origin,))
        line.take(
            Filing(
                self.edit, request, incoming_note(text), decision, place=place, always_new=True
            ).file()
        )
