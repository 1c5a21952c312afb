"""Planned edits, each with the content that it expects to find."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from akm.config import state_folder, tilde
from akm.errors import AkmError
from akm.text.decoding import Decoded, decode, printable
from akm.text.secrets import mask


@dataclass(frozen=True)
class Edit:
    """None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


class ChangeSet:
    """A view of the disk with planned edits laid over it. Nothing is written until it is applied.

    Paths are followed through symlinks, so a link survives and its target gets the edit.
    """

    def __init__(self, summary: str = "") -> None:
        self.id = f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"
        self.summary = summary
        self.undoes: str | None = None
        self.questions: list[str] = []
        self.locks: set[Path] = set()  # other programs' lock files, held while it is applied
        self.vacated: set[Path] = set()  # folders to remove afterwards, if they are empty
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}

    def read(self, path: Path) -> bytes | None:
        path = real(path)
        if path not in self._before:
            self._before[path] = read_file(path)
        return self._after.get(path, self._before[path])

    def exists(self, path: Path) -> bool:
        return self.read(path) is not None

    def decoded(self, path: Path) -> Decoded:
        return decode(self.read(path) or b"", tilde(path))

    def text(self, path: Path) -> str:
        """With LF line ends; empty for a missing file."""
        return self.decoded(path).text

    def write(self, path: Path, content: bytes | None) -> None:
        self.read(path)
        self._after[real(path)] = content

    def delete(self, path: Path) -> None:
        self.write(path, None)

    def write_text(self, path: Path, text: str) -> None:
        """Keep the file's encoding and line ends. A new file is UTF-8 with LF."""
        self._write_encoded(path, Decoded.encode, text)

    def write_raw(self, path: Path, raw: str) -> None:
        """Keep the file's encoding; `raw` has its own line ends."""
        self._write_encoded(path, Decoded.encode_raw, raw)

    def _write_encoded(
        self, path: Path, encode: Callable[[Decoded, str], bytes], text: str
    ) -> None:
        current = self.decoded(path)
        try:
            self.write(path, encode(current, text))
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
        return [edit for edit in planned if edit.before != edit.after]

    @property
    def visible_edits(self) -> list[Edit]:
        """Without akm's own records in the state folder."""
        state = real(state_folder())
        return [edit for edit in self.edits if not edit.path.is_relative_to(state)]

    def diff(self, name: Callable[[Path], str] = str) -> str:
        """A unified diff, with secrets masked."""
        return "".join(line for e in self.visible_edits for line in _diff(e, name(e.path)))


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def read_file(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _diff(edit: Edit, name: str) -> Iterator[str]:
    import difflib

    try:
        old, new = (
            mask(printable(decode(content or b"").text)).splitlines()
            for content in (edit.before, edit.after)
        )
    except AkmError:
        yield f"Binary file {name} changes\n"
        return
    source = "/dev/null" if edit.before is None else name
    target = "/dev/null" if edit.after is None else name
    for line in difflib.unified_diff(old, new, source, target, lineterm="", n=2):
        yield f"{line}\n"
