"""A Markdown text as sections and blocks of whole lines, and with its code left out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from akm.text.commonmark import Element, Span, parse

BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+")
HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)$", re.MULTILINE)

_LEADS_IN = re.compile(r"[:：][*_ \t]{0,4}\Z|^(\*\*|__)[^*_\n]{1,80}\1\Z")
_HIDDEN = re.compile(r"%%[\s\S]{0,20000}?%%|(?<!~)~~[^~\s][^~\n]{0,1000}(?<! )~~")
_PROBE = "x"


@dataclass(frozen=True)
class Passage:
    """A run of whole lines. `line` counts from 1; `headings` are those that it stands under.

    The items of a list have a `lead_in` where a paragraph such as `Never:` governs them.
    """

    text: str
    line: int
    headings: tuple[str, ...] = ()
    lead_in: "Passage | None" = None

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


class _Lines:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self.lines, self._first_line = text.split("\n"), first_line
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def indexes_in(self, span: Span) -> range:
        return range(self.index_at(span.start), bisect_left(self._starts, span.end))

    def passage(
        self, start: int, end: int, headings: tuple[str, ...], lead_in: Passage | None = None
    ) -> Passage | None:
        """Without the blank lines around it. None if nothing else is there."""
        while start < end and not self.lines[start].strip():
            start += 1
        while start < end and not self.lines[end - 1].strip():
            end -= 1
        text = "\n".join(self.lines[start:end])
        return Passage(text, self._first_line + start, headings, lead_in) if text else None


def fenced(lines: list[str]) -> list[bool]:
    """For each line, whether it belongs to a fenced code block."""
    text, flags = "\n".join(lines), [False] * len(lines)
    if "```" in text or "~~~" in text:
        numbered = _Lines(text)
        for fence in parse(text).fences:
            for index in numbered.indexes_in(fence):
                flags[index] = True
    return flags


def code_blocks(text: str) -> Iterator[tuple[str, str]]:
    """The language and the content of each fence."""
    for start, end in parse(text).fences:
        opening, *lines = text[start:end].rstrip().split("\n")
        yield opening.strip("`~ ").lower(), "\n".join(lines[:-1])


def ends_inside_fence(text: str) -> bool:
    """Whether a line that is added to the text would be code."""
    return fenced([*text.split("\n"), _PROBE])[-1]


def with_fence_closed(text: str) -> str:
    """A fence left open would swallow all that is added after the text."""
    if not ends_inside_fence(text):
        return text
    opening = text[parse(f"{text}\n{_PROBE}").fences[-1].start :].lstrip(" ")
    return f"{text}\n{opening[: len(opening) - len(opening.lstrip(opening[0]))]}"


def with_html_closed(text: str) -> str:
    """A comment or a `<pre>` that is left open would swallow what is added, as a fence would."""

    def is_closed(text: str) -> bool:
        return parse(f"{text}\n\n{_PROBE}").blocks[-1].start > len(text)

    if not re.search(r"(?im)^ {0,3}<(?:[!?]|script|pre|style|textarea)", text) or is_closed(text):
        return text
    ends = ("-->", "]]>", "</pre>", "</script>", "</style>", "</textarea>")
    return next(filter(is_closed, (f"{text}\n{end}" for end in ends)), text)


def without_code_blocks(text: str) -> str:
    """The text with fenced and indented code blanked out. Offsets and line numbers stay."""
    if not any(sign in text for sign in ("```", "~~~", "    ", "\t")):
        return text
    structure = parse(text)
    return _blanked(text, structure.fences + structure.indented_code)


def without_code(text: str) -> str:
    """As `without_code_blocks`, and code spans too."""
    structure = parse(text)
    return _blanked(text, structure.fences + structure.indented_code + structure.code_spans)


def without_hidden(text: str, marks: tuple[str, ...] = ("%%", "~~")) -> str:
    """Without Obsidian's `%% comments %%` and what is `~~struck out~~`. Line numbers stay."""
    if "%%" not in text and "~~" not in text:
        return text
    for found in reversed(list(_HIDDEN.finditer(without_code(text)))):
        if found[0].startswith(marks):
            text = text[: found.start()] + "\n" * found[0].count("\n") + text[found.end() :]
    return text


def first_heading(text: str) -> str | None:
    opening = text.lstrip("\n").partition("\n")[0]
    if HEADING.match(opening) and opening.strip(
        "# \t"
    ):  # as most notes start; the rest needs no parsing
        text = opening
    titles = (_title(text, block) for block in parse(text).blocks if block.kind == "heading")
    return next(filter(None, titles), None)


def sections(text: str, first_line: int = 1) -> Iterator[Passage]:
    """Each heading with the text up to the next one, and any text before the first."""
    lines, start, above = _Lines(text, first_line), 0, tuple[str, ...]()
    for block, headings in _under_headings(text):
        if _title(text, block):
            index = lines.index_at(block.start)
            yield from filter(None, [lines.passage(start, index, above)])
            start, above = index, headings
    yield from filter(None, [lines.passage(start, len(lines.lines), above)])


def blocks(text: str, first_line: int = 1) -> Iterator[Passage]:
    """Paragraphs, and top-level items with their children. Code stays with what precedes it."""
    lines = _Lines(text, first_line)
    start, kind, above = 0, "", tuple[str, ...]()
    lead_in = None
    for block, headings in _under_headings(text):
        index = lines.index_at(block.start)
        hangs = block.kind != "item" and lines.lines[index].startswith((" ", "\t"))
        if kind not in ("", "heading") and headings == above and (block.kind == "code" or hangs):
            continue
        if passage := lines.passage(start, index, above, lead_in):
            yield passage
        if block.kind != "item" or kind != "item":
            leads = block.kind == "item" and kind == "paragraph" and passage
            last = passage.text.rpartition("\n")[2].rstrip() if passage else ""
            lead_in = passage if leads and _LEADS_IN.search(last) else None
        # An underlined heading is a block too: people often mean its `---` as a rule.
        is_marked = block.kind == "heading" and text[block.start] == "#"
        start, kind, above = index + is_marked, block.kind, headings
    yield from filter(None, [lines.passage(start, len(lines.lines), above, lead_in)])


def replace_lines(text: str, first: int, last: int, new: list[str]) -> str:
    """Replace the lines `first` to `last`, both counted from 1 and included."""
    lines = text.split("\n")
    lines[first - 1 : last] = new
    return "\n".join(lines)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _under_headings(text: str) -> Iterator[tuple[Element, tuple[str, ...]]]:
    """Each block with the titles above it. A heading stands under itself."""
    trail: list[tuple[int, str]] = []
    titles: tuple[str, ...] = ()
    for block in parse(text).blocks:
        if title := _title(text, block):
            trail = [*(entry for entry in trail if entry[0] < block.level), (block.level, title)]
            titles = tuple(title for _, title in trail)
        yield block, titles


def _title(text: str, block: Element) -> str:
    """Empty for what is no heading, and for a paragraph of several lines with a rule below it."""
    if block.kind != "heading":
        return ""
    first, *rest = text[block.start : block.end].strip().split("\n")
    if rest:
        return first.strip() if len(rest) == 1 else ""
    title = first.lstrip("#").strip()
    bare = title.rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else title


def _blanked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            code = text[start:end].split("\n")
            pieces += [text[done:start], "\n".join(" " * len(line) for line in code)]
            done = end
    return "".join([*pieces, text[done:]])
