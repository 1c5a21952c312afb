"""Splitting a file of native memory into its entries, and replacing some of them."""

import re

from akm.runtimes.memory import MemoryFile
from akm.text.decoding import Decoded, lines_with_ends
from akm.text.frontmatter import without_header
from akm.text.markdown import Passage
from akm.text.units import statements, units

_HEADING_OR_BULLET = r"(?m)^(?:#+|[-*]) "


def entries_of(text: str, file: MemoryFile) -> list[Passage]:
    """Splits the text of a memory file into its entries.

    Every line that says something is in one entry, or is a heading that entries stand under.
    """
    if _is_parted_by_separators(text, file.separator):
        return _split_at_separators(text, file.separator)
    body = without_header(text)
    first_line = text.count("\n") - body.count("\n") + 1
    if file.section:
        return [entry for entry in statements(body, first_line) if file.section in entry.headings]
    if file.form == "whole":
        if not body.strip():
            return []
        blank_lines = len(body) - len(body.lstrip("\n"))
        return [Passage(body.strip("\n").rstrip(), first_line + blank_lines)]
    if file.about == "user" and file.form == "blocks":
        return statements(body, first_line)
    return units(body, first_line)


def with_lines_replaced(file: Decoded, first: int, last: int, new: str) -> tuple[str, str, str]:
    """Replaces the lines from `first` to `last`, and keeps the file's line ends.

    Returns the raw text afterwards, the raw lines that went, and those that came.
    """
    lines = lines_with_ends(file.raw)
    removed = "".join(lines[first - 1 : last])
    line_end = removed[len(removed.rstrip("\r\n")) :]
    added = new.replace("\n", file.newline) + line_end
    return "".join([*lines[: first - 1], added, *lines[last:]]), removed, added


def without_separators(text: str, separator: str) -> str:
    """Blanks the lines between entries, so that the entries read as Markdown paragraphs."""
    if not separator:
        return text
    return re.sub(_separator_line(separator), "", text)


def without_empty_entries(text: str, separator: str) -> str:
    """Removes the separators that have no entry between them."""
    return f"\n{separator}\n".join(entry.text for entry in _split_at_separators(text, separator))


def _is_parted_by_separators(text: str, separator: str) -> bool:
    """Tells whether a file uses its runtime's separator. Some people keep it as Markdown instead."""
    if not separator:
        return False
    if re.search(_separator_line(separator), text):
        return True
    return not re.search(_HEADING_OR_BULLET, text)


def _separator_line(separator: str) -> str:
    """Returns the pattern of a line that holds only the separator."""
    return rf"(?m)^[ \t]*{re.escape(separator)}[ \t]*$"


def _split_at_separators(text: str, separator: str) -> list[Passage]:
    """Splits a memory file at its separator lines, into entries with their line numbers."""
    entries = []
    line = 1
    for piece in re.split(_separator_line(separator), text):
        if piece.strip():
            leading_space = piece[: len(piece) - len(piece.lstrip())]
            entries.append(Passage(piece.strip(), line + leading_space.count("\n")))
        line += piece.count("\n")
    return entries
