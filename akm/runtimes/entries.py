"""Splitting a file of native memory into its entries, and replacing some of them."""

import re

from akm.runtimes.memory import MemoryFile
from akm.text.decoding import Decoded, lines_with_ends
from akm.text.frontmatter import without_header
from akm.text.markdown import Passage
from akm.text.units import statements, units


def entries_of(text: str, file: MemoryFile) -> list[Passage]:
    """Every line that says something is in one entry, or is a heading that entries stand under."""
    body = without_header(text)
    first = text.count("\n") - body.count("\n") + 1
    # Some people keep such a file as Markdown, and the runtime then takes it for one entry.
    if file.separator and (
        re.search(_line_of(file.separator), text) or not re.search(r"(?m)^(?:#+|[-*]) ", text)
    ):
        return _separated(text, file.separator)
    if file.section:
        return [e for e in statements(body, first) if file.section in e.headings]
    if file.form == "whole":
        blank = len(body) - len(body.lstrip("\n"))
        return [Passage(body.strip("\n").rstrip(), first + blank)] if body.strip() else []
    return (
        statements(body, first)
        if file.about == "user" and file.form == "blocks"
        else units(body, first)
    )


def with_lines_replaced(file: Decoded, first: int, last: int, new: str) -> tuple[str, str, str]:
    """The raw text afterwards, the raw lines that went, and those that came."""
    lines = lines_with_ends(file.raw)
    was = "".join(lines[first - 1 : last])
    now = new.replace("\n", file.newline) + was[len(was.rstrip("\r\n")) :]
    return "".join([*lines[: first - 1], now, *lines[last:]]), was, now


def without_separators(text: str, separator: str) -> str:
    """With blank lines in their place, so that the entries read as Markdown paragraphs."""
    return re.sub(_line_of(separator), "", text) if separator else text


def without_empty_entries(text: str, separator: str) -> str:
    return f"\n{separator}\n".join(entry.text for entry in _separated(text, separator))


def _line_of(separator: str) -> str:
    return rf"(?m)^[ \t]*{re.escape(separator)}[ \t]*$"


def _separated(text: str, separator: str) -> list[Passage]:
    found, line = [], 1
    for piece in re.split(_line_of(separator), text):
        if piece.strip():
            blank = piece[: len(piece) - len(piece.lstrip())].count("\n")
            found.append(Passage(piece.strip(), line + blank))
        line += piece.count("\n")
    return found
