"""Reading what a person typed from the transcripts that a runtime keeps. They are never written."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from akm.runtimes.configs import as_dict, as_list, dig
from akm.runtimes.instance import Instance
from akm.text.decoding import printable

_LONGEST_ROW = 4 * 1024 * 1024  # a longer one is a tool's output or an image
_LONGEST_QUESTION = 4000  # characters


class UnknownFormatError(Exception):
    """The file is there, and is laid out as akm has never seen."""


class Turn(NamedTuple):
    """One message that a person typed."""

    text: str
    time: float
    session: str
    cwd: str
    question: str = ""  # the end of what the agent had said last


@dataclass
class Cursor:
    """How far a file has been read, and what its earlier rows said of the session."""

    position: int = 0
    session: str = ""
    cwd: str = ""
    is_unattended: bool = False  # a subagent's, or a scheduler's


@dataclass(frozen=True)
class Transcripts(ABC):
    """A runtime's record of its sessions. A built-in module says where that is, and reads it."""

    runtime: Instance

    @abstractmethod
    def files(self) -> list[Path]:
        """Lists the files that hold transcripts."""

    @abstractmethod
    def stored_turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        """Yields the turns after the cursor as the file has them, and moves the cursor."""

    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        """Yields the turns after the cursor as valid Unicode, and moves the cursor.

        A runtime that cuts a text may store half of an emoji, which no file or terminal takes.
        """
        for turn in self.stored_turns(path, cursor):
            yield Turn(
                printable(turn.text),
                turn.time,
                printable(turn.session),
                printable(turn.cwd),
                printable(turn.question[-_LONGEST_QUESTION:]),
            )
        cursor.session = printable(cursor.session)
        cursor.cwd = printable(cursor.cwd)


class JsonLines(Transcripts):
    """Transcripts with one JSON object on each line."""

    marks: ClassVar[tuple[bytes, ...]]  # a row with none of these is not worth parsing

    @abstractmethod
    def is_known(self, row: dict[str, Any]) -> bool:
        """Tells whether a row is of the format that akm reads, whoever spoke in it."""

    @abstractmethod
    def typed(self, row: dict[str, Any], cursor: Cursor) -> str:
        """Returns the person's words in a row, and notes in the cursor what it says of the session."""

    @abstractmethod
    def said(self, row: dict[str, Any]) -> str:
        """Returns what the agent says to the person in a row."""

    def stored_turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        """Yields the person's turns in the lines after the cursor, and moves the cursor.

        It raises UnknownFormatError if no row of the file is of the format that akm reads.
        """
        status = path.stat()
        if cursor.position > status.st_size:  # a shorter file is a new one
            cursor.position = 0
        is_known = cursor.position > 0
        question = ""
        for line in _lines_after(path, cursor):
            if is_known and not any(mark in line for mark in self.marks):
                continue
            row = parse_row(line.decode("utf-8-sig", "replace"))
            is_known = is_known or self.is_known(row)
            question = self.said(row) or question
            text = self.typed(row, cursor)
            if text and not cursor.is_unattended:
                time = seconds_of(row.get("timestamp")) or status.st_mtime
                yield Turn(text, time, cursor.session or path.stem, cursor.cwd, question)
                question = ""
        if cursor.position and not is_known:
            raise UnknownFormatError


def parse_row(text: str) -> dict[str, Any]:
    """Parses one JSON object of a transcript. A damaged one is empty."""
    try:
        return as_dict(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def text_of(content: object) -> str:
    """Returns the words of a message, which is a text or a list of parts."""
    if isinstance(content, str):
        return content
    texts = [dig(part, "text") for part in as_list(content)]
    return "\n".join(text for text in texts if isinstance(text, str))


def seconds_of(time: object) -> float:
    """Turns a number or an ISO date into seconds since 1970. Anything else gives 0."""
    try:
        if isinstance(time, int | float):
            return float(time)
        return datetime.fromisoformat(str(time)).timestamp()
    except (ValueError, OverflowError):
        return 0


def _lines_after(path: Path, cursor: Cursor) -> Iterator[bytes]:
    """Yields the lines after the cursor, and moves it past each that has ended.

    A last line that is still being written is read again the next time.
    """
    with path.open("rb") as file:
        file.seek(cursor.position)
        starts_a_line = True
        for piece in iter(lambda: file.readline(_LONGEST_ROW), b""):
            ends_a_line = piece.endswith(b"\n")
            if ends_a_line:
                cursor.position = file.tell()
            if starts_a_line:
                yield piece
            starts_a_line = ends_a_line
