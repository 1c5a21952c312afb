"""Splitting a file of native memory into its entries, and replacing some of them."""

import re
from dataclasses import replace

from akm.runtimes.memory import MemoryFile
from akm.text import markdown
from akm.text.decoding import Decoded, lines_with_ends
from akm.text.frontmatter import without_header
from akm.text.markdown import Passage


def entries_of(text: str, file: MemoryFile) -> list[Passage]:
    """Every line that says something is in one entry, or is a heading that entries stand under."""
    body = without_header(text)
    first = text.count("\n") - body.count("\n") + 1
    if file.separator:
        return _separated(text, file.separator)
    if file.section:
        return [
            e for e in entries_of(text, replace(file, section="")) if file.section in e.headings
        ]
    if file.form == "whole":
        blank = len(body) - len(body.lstrip("\n"))
        return [Passage(body.strip("\n").rstrip(), first + blank)] if body.strip() else []
    if file.form == "sections":
        sections = _with_their_subsections(list(markdown.sections(body, first)), text.split("\n"))
        return [section for section in sections if not section.headings or "\n" in section.text]
    return _with_their_lists(list(markdown.blocks(body, first)), text.split("\n"))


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


def _with_their_lists(blocks: list[Passage], lines: list[str]) -> list[Passage]:
    """Numbered steps are one entry, and so is any list with the lead-in that governs it."""
    joined: list[Passage] = []
    for block in blocks:
        last = joined[-1] if joined and joined[-1].headings == block.headings else None
        numbered = re.match(r"(\d+)[.)] ", block.text)
        if last and (block.lead_in or (numbered and numbered[1] != "1")):
            joined[-1] = replace(last, text="\n".join(lines[last.line - 1 : block.last_line]))
        else:
            joined.append(block)
    return joined


def _with_their_subsections(sections: list[Passage], lines: list[str]) -> list[Passage]:
    joined: list[Passage] = []
    for section in sections:
        if joined and section.text.startswith("###") and joined[-1].text.startswith("## "):
            joined[-1] = replace(
                joined[-1], text="\n".join(lines[joined[-1].line - 1 : section.last_line])
            )
        else:
            joined.append(section)
    return joined
