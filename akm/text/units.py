"""Cutting a Markdown document into units of meaning, by its own structure.

A lesson stays whole with its parts, and a list with its lead-in. A bullet is a unit only where its
list is a mere collection, in which each stands alone.
"""

import re
from dataclasses import replace

from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.markdown import Passage

_RECORD = r"\d{4}-\d\d-\d\d|\b[A-Z]{2,}-\d{3,}"  # a heading with a date or a ticket's number
_PART = (
    r"\W*(?:summary|details?|context|(?:root )?cause|why|how(?: to apply)?|fix|solution|resolution|error|incident"
    r"|symptom|problem|lesson|prevention|suggested \w+|metadata|steps|verification|failure points|result"
    r"|요약|상황|증상|원인|문제|해결|교훈|예방|결과|단계|검증)\W*"
)
_COLLECTION = (
    r"\b(?:lessons|learnings|learned|preferences|rules|decisions|notes|facts|memories|memory|insights|misc)\b"
    r"|교훈|배운|선호|규칙|원칙|결정|메모|기억|教訓|偏好"
)
_LABEL = r"(?:\*\*[^*\n]{1,40}(?::\*\*|\*\*:)|[^\W\d][\w ]{0,20}:\s)"
_STEP_NUMBER = r"(\d+)[.)] "
_ENDS_WITH_COLON = r"[:：]\W{0,2}\Z"
_LAST_RULE = r"\n\s*(?:-{3,}|\*{3,})\s*\Z"

_BYTES_TO_STAND_ALONE = 45  # a shorter bullet leans on its neighbours
_LONGEST_UNIT = 6000
_CHARACTERS_BEFORE_DATE = 30  # a dated bullet has its date within this many characters


def units(text: str, first_line: int = 1) -> list[Passage]:
    """Cuts a document into the parts that each make one note. A whole section keeps its heading."""
    lines = text.split("\n")
    sections = list(markdown.sections(text, first_line))
    found = []
    number = 0
    while number < len(sections):
        section = sections[number]
        below = _subsections(sections, number)
        number += 1
        if below and _is_record(section, below):
            found.append(_without_last_rule(_extended(section, below[-1], lines, first_line)))
            number += len(below)
            continue
        own = statements(section.text, section.line, section.headings)
        if own and section.headings and not _is_collection(section, own):
            found.append(_without_last_rule(section))
        else:
            found += own
    return found


def statements(
    text: str, first_line: int = 1, headings: tuple[str, ...] | None = None
) -> list[Passage]:
    """Cuts a text as finely as keeps its meaning.

    Numbered steps stay together, and a list stays with its lead-in.
    """
    lines = text.split("\n")
    found: list[Passage] = []
    for block in markdown.blocks(text, first_line):
        if headings is not None:
            block = replace(block, headings=headings)
        if found and _continues(found[-1], block):
            found[-1] = _extended(found[-1], block, lines, first_line)
        elif any(map(str.isalnum, block.text)):
            found.append(block)
    return found


def _continues(previous: Passage, block: Passage) -> bool:
    """Tells whether a block belongs to the one before it, as a later step or what that introduces."""
    if previous.headings != block.headings:
        return False
    if block.lead_in:
        return True
    if re.search(_ENDS_WITH_COLON, previous.text) and not markdown.BULLET.match(previous.text):
        return True
    step = re.match(_STEP_NUMBER, block.text)
    return step is not None and step[1] != "1"


def _extended(first: Passage, last: Passage, lines: list[str], first_line: int) -> Passage:
    """Extends a passage to the end of a later one. `lines` are those of the whole text."""
    covered = lines[first.line - first_line : last.last_line - first_line + 1]
    return replace(first, text="\n".join(covered))


def _subsections(sections: list[Passage], number: int) -> list[Passage]:
    """Returns all the sections that stand under the heading of the one with this number."""
    depth = len(sections[number].headings)
    if depth == 0:
        return []
    end = number + 1
    while end < len(sections) and len(sections[end].headings) > depth:
        end += 1
    return sections[number + 1 : end]


def _is_record(section: Passage, below: list[Passage]) -> bool:
    """Tells whether a section's subsections are the parts of one thing, such as a cause and a fix."""
    if sum(len(each.text) for each in below) >= _LONGEST_UNIT:
        return False
    depth = len(section.headings)
    titles = [each.headings[-1] for each in below if len(each.headings) == depth + 1]
    parts = [title for title in titles if re.fullmatch(_PART, fold(title))]
    if parts and depth > 1 and re.search(_RECORD, section.headings[-1]):
        return True
    return len(parts) > len(titles) / 2


def _is_collection(section: Passage, own: list[Passage]) -> bool:
    """Tells whether a section only collects statements, each of which stands alone."""
    if len(section.text) > _LONGEST_UNIT:
        return True
    heading = section.headings[-1]
    title = re.sub(_RECORD, "", heading)
    has_words = any(map(str.isalpha, title))
    is_top_level = section.text.startswith("# ")
    is_one_case = title != heading and has_words and not is_top_level
    labelled = [each for each in own if re.match(_LABEL, each.text)]
    if is_one_case or len(labelled) > 1:
        return False
    if is_top_level or all(map(_is_dated, own)):
        return True
    if has_words and not re.search(_COLLECTION, fold(title)):
        return False
    alone = [each for each in own if len(gist.plain(each.text).encode()) >= _BYTES_TO_STAND_ALONE]
    return len(alone) >= len(own) / 2


def _is_dated(statement: Passage) -> bool:
    """Tells whether a statement has a date or a ticket's number near its start."""
    return re.search(_RECORD, statement.text[:_CHARACTERS_BEFORE_DATE]) is not None


def _without_last_rule(unit: Passage) -> Passage:
    """Removes the horizontal rule that ends a unit, if there is one."""
    return replace(unit, text=re.sub(_LAST_RULE, "", unit.text).rstrip())
