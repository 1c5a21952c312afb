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
_ALONE = 45  # bytes: a shorter bullet leans on its neighbours
_LONGEST = 6000


def units(text: str, first_line: int = 1) -> list[Passage]:
    """A unit that is a whole section starts with its heading."""
    lines, sections = (
        ["", *[""] * (first_line - 1), *text.split("\n")],
        list(markdown.sections(text, first_line)),
    )
    found, number = list[Passage](), 0
    while number < len(sections):
        section, below = sections[number], _subsections(sections, number)
        last = below[-1] if below and _is_record(section, below) else section
        whole = replace(section, text="\n".join(lines[section.line : last.last_line + 1]))
        own = statements(section.text, section.line, section.headings)
        if last is not section or (own and section.headings and not _is_collection(section, own)):
            found.append(_without_last_rule(whole))
        else:
            found += own
        number += 1 + (len(below) if last is not section else 0)
    return found


def statements(
    text: str, first_line: int = 1, headings: tuple[str, ...] | None = None
) -> list[Passage]:
    """The finest cut that keeps meaning: numbered steps stay together, and a list with its lead-in."""
    lines, joined = text.split("\n"), list[Passage]()
    for block in markdown.blocks(text, first_line):
        block = block if headings is None else replace(block, headings=headings)
        last = joined[-1] if joined and joined[-1].headings == block.headings else None
        numbered = re.match(r"(\d+)[.)] ", block.text)
        leans = (
            last
            and re.search(r"[:：]\W{0,2}\Z", last.text)
            and not markdown.BULLET.match(last.text)
        )
        if last and (block.lead_in or leans or (numbered and numbered[1] != "1")):
            text = "\n".join(lines[last.line - first_line : block.last_line - first_line + 1])
            joined[-1] = replace(last, text=text)
        elif any(map(str.isalnum, block.text)):
            joined.append(block)
    return joined


def _subsections(sections: list[Passage], number: int) -> list[Passage]:
    above, end = sections[number].headings, number + 1
    while above and end < len(sections) and len(sections[end].headings) > len(above):
        end += 1
    return sections[number + 1 : end]


def _is_record(section: Passage, below: list[Passage]) -> bool:
    """Whether its subsections are the parts of one thing, and no things of their own."""
    children = [
        each.headings[-1] for each in below if len(each.headings) == len(section.headings) + 1
    ]
    parts = sum(re.fullmatch(_PART, fold(title)) is not None for title in children)
    is_dated_case = re.search(_RECORD, section.headings[-1]) and len(section.headings) > 1 and parts
    return (
        bool(is_dated_case or 2 * parts > len(children))
        and sum(len(each.text) for each in below) < _LONGEST
    )


def _is_collection(section: Passage, own: list[Passage]) -> bool:
    title = re.sub(_RECORD, "", section.headings[-1])
    is_general = (
        not any(map(str.isalpha, title))
        or re.search(_COLLECTION, fold(title))
        or section.text.startswith("# ")
    )
    is_case = (
        title != section.headings[-1]
        and any(map(str.isalpha, title))
        and not section.text.startswith("# ")
    )
    if len(section.text) > _LONGEST:
        return True
    if is_case or sum(bool(re.match(_LABEL, each.text)) for each in own) > 1:
        return False
    dated = all(re.search(_RECORD, each.text[:30]) for each in own)
    alone = sum(len(gist.plain(each.text).encode()) >= _ALONE for each in own)
    return dated or bool(is_general and (2 * alone >= len(own) or section.text.startswith("# ")))


def _without_last_rule(unit: Passage) -> Passage:
    return replace(unit, text=re.sub(r"\n\s*(?:-{3,}|\*{3,})\s*\Z", "", unit.text).rstrip())
