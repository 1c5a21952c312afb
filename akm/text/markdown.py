"""The little of Markdown's structure that akm needs. Every scan is linear in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]+")
HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)$", re.MULTILINE)

_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}|~{3,})(.*)")
_BACKTICKS = re.compile(r"`+")


@dataclass(frozen=True)
class Passage:
    """A run of whole lines. `line` counts from 1; `headings` are those that it stands under."""

    text: str
    line: int
    headings: tuple[str, ...] = ()

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


def fenced(lines: list[str]) -> list[bool]:
    """For each line, whether it belongs to a fenced code block."""
    flags, opened = [], ""
    for line in lines:
        match = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if opened:
            flags.append(True)
            if match and match[1].startswith(opened) and not match[2].strip():
                opened = ""
        else:
            if match and not (match[1][0] == "`" and "`" in match[2]):
                opened = match[1]
            flags.append(bool(opened))
    return flags


def ends_inside_fence(text: str) -> bool:
    return fenced([*text.split("\n"), ""])[-1]


def with_fence_closed(text: str) -> str:
    """A fence left open would swallow all that is added after the text."""
    if ends_inside_fence(text):
        for fence in sorted(set(re.findall("`{3,}|~{3,}", text)), key=len)[:20]:
            if not ends_inside_fence(f"{text}\n{fence}"):
                return f"{text}\n{fence}"
    return text


def without_fences(text: str) -> str:
    """The text with fenced code blanked out. Offsets and line numbers stay as they are."""
    if "```" not in text and "~~~" not in text:
        return text
    lines = text.split("\n")
    pairs = zip(lines, fenced(lines), strict=True)
    return "\n".join(" " * len(line) if code else line for line, code in pairs)


def without_code(text: str) -> str:
    """As `without_fences`, and code spans too."""
    text = without_fences(text)
    if "`" not in text:
        return text
    return "\n".join(_without_spans(line) if "`" in line else line for line in text.split("\n"))


def _without_spans(line: str) -> str:
    runs = [match.span() for match in _BACKTICKS.finditer(line)]
    closer: dict[int, int] = {}
    nearest: dict[int, int] = {}
    for start, end in reversed(runs):
        if end - start in nearest:
            closer[start] = nearest[end - start]
        nearest[end - start] = end
    pieces, done = [], 0
    for start, _ in runs:
        if start >= done and start in closer:
            pieces += [line[done:start], " " * (closer[start] - start)]
            done = closer[start]
    return "".join([*pieces, line[done:]])


def first_heading(text: str) -> str | None:
    match = HEADING.search(without_fences(text))
    return match[2].strip() if match else None


def sections(text: str, first_line: int = 1) -> Iterator[Passage]:
    """Each heading with the text up to the next one, and any text before the first."""
    lines = text.split("\n")
    trail: list[tuple[int, str]] = []
    start = 0
    for number, (line, code) in enumerate(zip(lines, fenced(lines), strict=True)):
        if not code and (match := HEADING.match(line)):
            yield from _trimmed(lines, start, number, first_line, tuple(t for _, t in trail))
            level = len(match[1])
            trail = [*(entry for entry in trail if entry[0] < level), (level, match[2].strip())]
            start = number
    yield from _trimmed(lines, start, len(lines), first_line, tuple(t for _, t in trail))


def blocks(text: str, first_line: int = 1) -> Iterator[Passage]:
    """Paragraphs, and top-level bullets with their children. Code stays with what precedes it."""
    for section in sections(text, first_line):
        lines = section.text.split("\n")
        code = fenced(lines)
        start = 1 if section.headings and HEADING.match(lines[0]) else 0
        for number in range(start + 1, len(lines)):
            line, after_blank = lines[number], not lines[number - 1].strip()
            if code[number] and (code[number - 1] or not BULLET.match(line)):
                continue
            if BULLET.match(line) or (after_blank and line[:1].strip()):
                yield from _trimmed(lines, start, number, section.line, section.headings)
                start = number
        yield from _trimmed(lines, start, len(lines), section.line, section.headings)


def replace_lines(text: str, first: int, last: int, new: list[str]) -> str:
    """Replace the lines `first` to `last`, both counted from 1 and included."""
    lines = text.split("\n")
    lines[first - 1 : last] = new
    return "\n".join(lines)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _trimmed(
    lines: list[str], start: int, end: int, first_line: int, headings: tuple[str, ...]
) -> Iterator[Passage]:
    while start < end and not lines[start].strip():
        start += 1
    while start < end and not lines[end - 1].strip():
        end -= 1
    if start < end:
        yield Passage("\n".join(lines[start:end]), first_line + start, headings)
