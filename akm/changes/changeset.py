"""Planned edits, each with the content that it expects to find."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from akm.changes.blob import Blob, Content, digest, loaded
from akm.changes.files import Decoder, Files, read_file, real
from akm.config import state_folder, tilde
from akm.errors import AkmError
from akm.secrets import mask
from akm.text.decoding import Decoded, decode, printable

# How much a caller is told of an edit. `lines` are those that change, with none around them.
Told = Literal["diff", "lines", "path", "nothing"]
_CONTEXT_LINES = {"diff": 2, "lines": 0}


@dataclass(frozen=True)
class Edit:
    path: Path
    before: Content
    after: Content

    @property
    def is_streamed(self) -> bool:
        return isinstance(self.before, Blob) or isinstance(self.after, Blob)


class ChangeSet(Files):
    """A view of the disk with planned edits laid over it. Nothing is written until it is applied.

    Paths are followed through symlinks, so a link survives and its target gets the edit.
    """

    def __init__(self, decoder: Decoder | None = None) -> None:
        super().__init__(decoder)
        self.id = new_id()
        self.summary = ""
        self.undoes: str | None = None
        self.questions: list[str] = []
        self.locks: set[Path] = set()  # other programs' lock files, held while it is applied
        self.vacated: set[Path] = set()  # folders to remove afterwards, if they are empty
        self.returning: set[Path] = set()  # files whose text was there before, or is in git already
        self._before: dict[Path, Content] = {}
        self._after: dict[Path, Content] = {}
        self._decoded: dict[Path, Decoded] = {}

    def read(self, path: Path) -> bytes | None:
        path = real(path)
        if path not in self._before:
            self._before[path] = read_file(path)
        return loaded(self._after.get(path, self._before[path]))

    def peek(self, path: Path) -> Content:
        """As `read`, but a file that has not been read yet stays on disk."""
        path = real(path)
        if path not in self._before:
            self._before[path] = Blob.of(path)
        return self._after.get(path, self._before[path])

    def decoded(self, path: Path) -> Decoded:
        if (key := real(path)) not in self._decoded:
            self._decoded[key] = super().decoded(path)
        return self._decoded[key]

    def write(self, path: Path, content: Content) -> None:
        path = real(path)
        if path not in self._before:
            self._before[path] = Blob.of(path) if isinstance(content, Blob) else read_file(path)
        self._after[path] = content
        self._decoded.pop(path, None)

    def delete(self, path: Path) -> None:
        self.write(path, None)

    def write_text(self, path: Path, text: str) -> None:
        """Keep the file's encoding and line ends. A new file is UTF-8 with LF."""
        self.write_raw(path, self.decoded(path).with_own_line_ends(text))

    def write_raw(self, path: Path, raw: str) -> None:
        """Keep the file's encoding; `raw` has its own line ends."""
        current = self.decoded(path)
        try:
            self.write(path, current.encode(raw))
            self._decoded[real(path)] = current._replace(raw=raw)
        except UnicodeEncodeError as error:
            raise AkmError(
                "encoding",
                f"{tilde(path)} is saved as {current.encoding}, which cannot hold "
                f"{error.object[error.start]!r}; nothing was changed. Save the file as UTF-8.",
            ) from None

    def ask(self, question: str) -> None:
        """Make the whole change depend on the user's approval."""
        if question not in self.questions:
            self.questions.append(question)

    @property
    def edits(self) -> list[Edit]:
        planned = (Edit(path, self._before[path], after) for path, after in self._after.items())
        return [edit for edit in planned if not _is_same(edit.before, edit.after)]

    @property
    def visible_edits(self) -> list[Edit]:
        """Without akm's own records in the state folder."""
        state = real(state_folder())
        return [edit for edit in self.edits if not edit.path.is_relative_to(state)]

    def diff(
        self, name: Callable[[Path], str] = str, told_of: Callable[[Edit], Told] = lambda _: "diff"
    ) -> str:
        """A unified diff, with secrets masked."""
        lines: list[str] = []
        for edit in self.visible_edits:
            if (context := _CONTEXT_LINES.get(told_of(edit))) is not None:
                lines += _diff(edit, name(edit.path), context)
        return "".join(lines)


def new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


def _is_same(a: Content, b: Content) -> bool:
    return a == b if type(a) is type(b) else digest(a) == digest(b)


def _lines(content: Content) -> list[str] | None:
    """None for what is not shown as text."""
    if isinstance(content, Blob):
        return None
    try:
        text = mask(printable(decode(content or b"").text))
    except AkmError:
        return None
    return text.removesuffix("\n").split("\n") if text else []


def _diff(edit: Edit, name: str, context: int) -> Iterator[str]:
    import difflib

    old, new = _lines(edit.before), _lines(edit.after)
    if old is None or new is None:
        yield f"Binary file {name} changes\n"
        return
    source = "/dev/null" if edit.before is None else name
    target = "/dev/null" if edit.after is None else name
    for line in difflib.unified_diff(old, new, source, target, lineterm="", n=context):
        yield f"{line}\n"
