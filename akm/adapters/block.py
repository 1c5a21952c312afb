"""The one marked block that akm owns in a file. Adding and removing it are exact inverses.

Everything here works on a file's raw text, with its own line ends.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from akm.config import tilde
from akm.errors import AkmError
from akm.text import markdown
from akm.text.decoding import Decoded, with_lf
from akm.text.frontmatter import body_offset

VERSION = 1
END = "<!-- akm:end -->"

_BEGIN = re.compile(r" {0,3}<!-- akm:begin(?: v(\d+))?(?: sha=(\w*))?[^>]{0,80}-->[ \t]*")
_END = re.compile(r" {0,3}<!-- akm:end -->[ \t]*")


@dataclass(frozen=True)
class Block:
    """`start` and `end` span both markers, without the last line end."""

    start: int
    end: int
    line: int
    sha: str
    body: str

    @property
    def is_edited(self) -> bool:
        """White space is no edit. The first release took its checksum of the lines as they were."""
        as_released = "\n".join(line for line in self.body.split("\n") if line.strip())
        return self.sha not in (checksum(self.body), _digest(self.body), _digest(as_released))

    def says(self, body: str) -> bool:
        return self.body.split() == body.split()


def checksum(body: str) -> str:
    return _digest(" ".join(body.split()))


def marked(body: str) -> str:
    # Hermes drops a file whose comments hold words such as "system", so markers carry no path.
    return f"<!-- akm:begin v{VERSION} sha={checksum(body)} -->\n\n{body}\n\n{END}"


def find_block(raw: str, path: Path) -> Block | None:
    """Markers inside a code fence are the user's text. Broken markers are refused."""
    if "akm:" not in raw:
        return None
    pieces = re.split(r"(\r\n|\r|\n)", raw)
    lines, offset = pieces[::2], 0
    found: Block | None = None
    opened: tuple[int, int, str] | None = None
    for number, (line, code) in enumerate(zip(lines, _fenced(lines, raw), strict=True), 1):
        if not code and (begin := _BEGIN.fullmatch(line)):
            if opened or found:
                raise BrokenBlockError(
                    path, number, "a second akm block starts here", "Delete one of them"
                )
            if int(begin[1] or VERSION) > VERSION:
                raise BrokenBlockError(
                    path, number, "this block is from a later akm", "Upgrade akm"
                )
            opened = offset, number, begin[2] or ""
        elif not code and _END.fullmatch(line):
            if opened is None:
                remedy = "Restore the start marker above it, or delete this marker"
                raise BrokenBlockError(
                    path, number, "an akm block ends here and never started", remedy
                )
            start, first, sha = opened
            found = Block(
                start,
                offset + len(line),
                first,
                sha,
                "\n".join(lines[first : number - 1]).strip("\n"),
            )
            opened = None
        offset += sum(map(len, pieces[2 * number - 2 : 2 * number]))
    if opened:
        remedy = "Restore the end marker, or delete the start marker"
        raise BrokenBlockError(path, opened[1], "an akm block starts here and never ends", remedy)
    return found


def with_block(raw: str, body: str, path: Path, *, at_top: bool = False) -> str:
    """Replace the block where it stands, or add it at the end or the top."""
    existing = find_block(raw, path)
    if existing and existing.says(body) and not existing.is_edited and not at_top:
        return raw
    if existing and not at_top:
        newline = Decoded(raw[existing.start : existing.end]).newline
        return raw[: existing.start] + marked(body).replace("\n", newline) + raw[existing.end :]
    raw = without_block(raw, path)
    newline = Decoded(raw).newline
    block = marked(body).replace("\n", newline) + newline
    top = _top(raw)
    if raw[top:] and (at_top or markdown.ends_inside_fence(with_lf(raw[top:]))):
        return raw[:top] + block + newline + raw[top:]
    return raw + newline + block if raw else block


def without_block(raw: str, path: Path) -> str:
    block = find_block(raw, path)
    if block is None:
        return raw
    newline = Decoded(raw[block.start : block.end]).newline
    before, after = raw[: block.start], raw[block.end :].removeprefix(newline)
    if not after:
        return before.removesuffix(newline)
    if block.start == _top(raw):
        return before + after.removeprefix(newline)
    return (before.removesuffix(newline) if before.endswith(newline * 2) else before) + after


def blanked(text: str, path: Path) -> str:
    """The user's own text, with its line numbers kept."""
    try:
        block = find_block(text, path)
    except AkmError:
        return text
    if block is None:
        return text
    return text[: block.start] + "\n" * text.count("\n", block.start, block.end) + text[block.end :]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _fenced(lines: list[str], raw: str) -> list[bool]:
    """Backticks in the header open no fence."""
    header = with_lf(raw[: _top(raw)]).count("\n")
    return [False] * header + markdown.fenced(lines[header:])


def _top(raw: str) -> int:
    end = body_offset(raw)
    return end if raw[:end].endswith(("\n", "\r")) and "akm:begin" not in raw[:end] else 0


class BrokenBlockError(AkmError):
    def __init__(self, path: Path, line: int, problem: str, remedy: str) -> None:
        message = f"{tilde(path)}:{line}: {problem}; nothing was changed. {remedy}."
        super().__init__("block-broken", message)
        self.line, self.problem, self.remedy = line, problem, remedy
