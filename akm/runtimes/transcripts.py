"""Reading what a person typed from the transcripts that a runtime keeps. They are never written."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from akm.runtimes.configs import as_list, dig

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime

_LONGEST_ROW = 4 << 20  # a longer one is a tool's output or an image


class UnknownFormatError(Exception):
    """The file is there, and is laid out as akm has never seen."""


class Turn(NamedTuple):
    text: str
    time: float
    session: str
    cwd: str


@dataclass
class Cursor:
    """How far a file has been read, and what its earlier rows said of the session."""

    position: int = 0
    session: str = ""
    cwd: str = ""
    is_unattended: bool = False  # a subagent's, or a scheduler's


@dataclass(frozen=True)
class Transcripts(ABC):
    runtime: "Runtime"

    @abstractmethod
    def files(self) -> list[Path]: ...

    @abstractmethod
    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        """From the cursor on, which it moves."""


class JsonLines(Transcripts):
    marks: ClassVar[tuple[bytes, ...]]  # a row with none of these is not worth parsing

    @abstractmethod
    def is_known(self, row: dict[str, Any]) -> bool:
        """Whether it is a row of the format that akm reads, whoever spoke in it."""

    @abstractmethod
    def typed(self, row: dict[str, Any], cursor: Cursor) -> str:
        """The person's words in it, if any. It may tell the cursor of the session."""

    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        status = path.stat()
        cursor.position *= cursor.position <= status.st_size  # a shorter file is a new one
        is_known = cursor.position > 0
        for line in _whole_lines(path, cursor):
            if is_known and not any(mark in line for mark in self.marks):
                continue
            with suppress(ValueError, RecursionError):
                if isinstance(row := json.loads(line), dict):
                    is_known = is_known or self.is_known(row)
                    if (text := self.typed(row, cursor)) and not cursor.is_unattended:
                        time = seconds_of(row.get("timestamp")) or status.st_mtime
                        yield Turn(text, time, cursor.session or path.stem, cursor.cwd)
        if cursor.position and not is_known:
            raise UnknownFormatError


def text_of(content: object) -> str:
    """A message is a text, or a list of parts."""
    parts = (
        [content] if isinstance(content, str) else [dig(part, "text") for part in as_list(content)]
    )
    return "\n".join(part for part in parts if isinstance(part, str))


def seconds_of(time: object) -> float:
    with suppress(ValueError, OverflowError):
        return (
            float(time)
            if isinstance(time, int | float)
            else datetime.fromisoformat(str(time)).timestamp()
        )
    return 0


def _whole_lines(path: Path, cursor: Cursor) -> Iterator[bytes]:
    """A last line that is still being written is read again the next time."""
    with path.open("rb") as file:
        file.seek(cursor.position)
        is_tail = False
        while line := file.readline(_LONGEST_ROW):
            if line.endswith(b"\n"):
                cursor.position = file.tell()
            yield from [] if is_tail else [line]
            is_tail = not line.endswith(b"\n")
