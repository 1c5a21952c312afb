"""A folder of notes to import: its files, their text, and where their links lead."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from akm.errors import AkmError
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import lessons_in
from akm.routing.header import incoming_note
from akm.routing.kinds import Kind, kind_at, kind_named
from akm.routing.request import Request
from akm.text.decoding import MAX_BYTES, decode, printable
from akm.text.frontmatter import foreign_fields
from akm.vault.layers import CONTEXT
from akm.vault.resolver import Resolver


class Folder:
    """The files below a folder, by relative path, and where their links lead."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(self._walk())
        self._resolver = Resolver(self.files)
        self.version: str | None = None  # of the Open Knowledge Format, if it is a bundle
        self.doubts: dict[str, str] = {}  # about the encodings of the files read so far
        with suppress(AkmError, OSError):
            fields = foreign_fields(self.text("index.md"))
            if "okf_version" in fields:
                self.version = str(fields["okf_version"])

    @property
    def is_bundle(self) -> bool:
        return self.version is not None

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
            place = unquote(
                note.get("resource").removeprefix("akm:")
            )  # whom a context note is about
            if kind.layer == "context" and place.startswith(f"{CONTEXT}/"):
                kind = kind_at(place, kind.layer, "") or kind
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
