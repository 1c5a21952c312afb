"""The three-way merge behind undo and sync: git's, with akm's policy where git gives up.

git stops at edits that touch, and in a cumulative note most edits do: both sides add an item at
the end. Such a place is settled only where no line changes its meaning by it.
"""

import re
from collections import Counter
from typing import NamedTuple

from akm.text.diff3 import ConflictError, Stretch, compare
from akm.text.frontmatter import body_offset, without_header
from akm.text.markdown import BULLET, HEADING
from akm.text.merge_header import merge_header
from akm.text.remark import without_remarks

_ITEM_ID = re.compile(r"\s(\^[\w-]+)[ \t]*$", re.MULTILINE)
_ITEM_OR_LINE = r"([-*+] .*(?:\n++[ \t].*)*+|.*)\n"
_OVERLAP = "both sides changed the same lines"


class _SideEdit(NamedTuple):
    """One side's edit of a stretch: the base's lines from `start` to `end` became `lines`."""

    start: int
    end: int
    lines: list[str]


def merge(base: str, ours: str, theirs: str, *, is_list: bool = False) -> str:
    """Merges two edits of one note. Raises ConflictError if they cannot both be kept for certain.

    In a list, such as the index or the log, every line stands alone and nothing conflicts.
    """
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    versions = (base, ours, theirs)
    headers = [text[: body_offset(text)] for text in versions]
    bodies = [without_header(text) for text in versions]
    header = merge_header(*headers)
    body = _merge_body(*bodies, is_list=is_list)
    if not header and body_offset(body):
        raise ConflictError("the two edits together would make a header")
    if header and body and not header.endswith("\n"):
        header += "\n"
    return header + body


def _merge_body(base: str, ours: str, theirs: str, *, is_list: bool) -> str:
    """Merges two edits of a body line by line. A list is joined section by section."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, mine, other = map(_lines, (base, ours, theirs))
    merged: list[str] = []
    for stretch in compare(old, mine, other):
        if stretch.ours == stretch.theirs:
            merged += stretch.ours
        elif is_list:
            merged += _joined_lists(stretch)
        else:
            merged += _settled(stretch)
    # The final line end is that of the side which changed how the text ends.
    last = theirs
    if mine[-1:] != old[-1:] or ours[-1:] != base[-1:]:
        last = ours
    text = "\n".join(merged)
    if merged and last[-1:] in ("", "\n"):
        text += "\n"
    return text


def _lines(text: str) -> list[str]:
    """Splits a text into lines, with no empty one for its final line end."""
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def _settled(stretch: Stretch) -> list[str]:
    """Settles a place at which git gave up: item by item, or else as two edits side by side."""
    try:
        return _joined_items(stretch)
    except ConflictError:
        return _side_by_side(stretch)


def _side_by_side(stretch: Stretch) -> list[str]:
    """Applies two edits of which one ends before the other starts. Any others are a conflict."""
    base = stretch.base
    edits = [_edit_of(base, stretch.theirs), _edit_of(base, stretch.ours)]
    first, second = sorted(edits, key=lambda edit: (edit.start, edit.end))
    if first.end > second.start or first.start == second.end:
        raise ConflictError(_OVERLAP)
    gone = base[first.start : first.end]
    between = base[first.end : second.start]
    if _leans_on(gone, first.lines, [*between, *second.lines]):
        raise ConflictError("one side added to a part that the other removed or replaced")
    if first.lines and not gone and base[second.start].startswith((" ", "\t")):
        raise ConflictError(_OVERLAP)
    # akm sets its first item apart from the text above. Once that is gone, the next one is first.
    is_first_item = gone[:1] == [""] and not first.lines and _starts_with_item(second.lines)
    if is_first_item and _item_id(second.lines[-1]):
        between.append("")
    return [*base[: first.start], *first.lines, *between, *second.lines, *base[second.end :]]


def _edit_of(base: list[str], side: list[str]) -> _SideEdit:
    """Finds the lines that one side changed, by leaving out those that are the same at both ends."""
    shortest = min(len(base), len(side))
    start = 0
    while start < shortest and base[start] == side[start]:
        start += 1
    tail = 0
    while tail < shortest - start and base[-1 - tail] == side[-1 - tail]:
        tail += 1
    return _SideEdit(start, len(base) - tail, side[start : len(side) - tail])


def _leans_on(gone: list[str], instead: list[str], following: list[str]) -> bool:
    """Tells whether `following` continues lines that are gone, or needs a heading or lead-in there."""
    text = next(filter(str.strip, following), "")
    if not gone or not text or HEADING.match(text) or gone[-1].endswith("-->"):
        return False
    if text.startswith((" ", "\t")):
        return True
    lost = set(gone) - set(instead)
    if any(map(HEADING.match, lost)):
        return True
    return BULLET.match(text) is not None and any(map(_is_lead_in, lost))


def _is_lead_in(line: str) -> bool:
    """Tells whether a line introduces a list: it is not indented, and ends in a colon."""
    return line.rstrip("*_ ").endswith(":") and not line.startswith((" ", "\t"))


def _starts_with_item(lines: list[str]) -> bool:
    """Tells whether the first of these lines is an unindented bullet."""
    return bool(lines) and lines[0].startswith(("- ", "* ", "+ "))


def _is_prose(unit: str) -> bool:
    """Tells whether a unit is neither an item nor blank."""
    return bool(unit.strip()) and not _starts_with_item([unit])


def _item_id(unit: str) -> str | None:
    """Gives the block id that an item's text carries, or None if it has none."""
    found = _ITEM_ID.search(unit)
    if found is None:
        return None
    return found[1]


def _joined_items(stretch: Stretch) -> list[str]:
    """Merges whole items, where the two sides touched different ones. Anything else is a conflict."""
    base, ours, theirs = map(_units, stretch)
    # Two machines that saved the same item differ only in its date and writer.
    added_by_them = {without_remarks(unit): unit for unit in theirs if unit not in base}
    for index, unit in enumerate(ours):
        if unit not in base:
            ours[index] = added_by_them.get(without_remarks(unit), unit)
    if _items_overlap(Counter(base), Counter(ours), Counter(theirs)):
        raise ConflictError(_OVERLAP)
    lines = []
    for unit in _union(base, ours, theirs):
        lines += unit.split("\n")
    return lines


def _items_overlap(old: Counter[str], mine: Counter[str], other: Counter[str]) -> bool:
    """Tells whether two sides rewrote the same item, or either touched what is not an item."""
    if any(map(_is_prose, old)):
        return True
    new = (mine - old) | (other - old)
    for unit in new:
        if _is_prose(unit) and not (unit in mine and unit in other):
            return True
    new_ids = list(filter(None, map(_item_id, new)))
    if len(new_ids) > len(set(new_ids)):
        return True
    if not any(map(str.strip, new)):
        return False
    # An item that both sides dropped may have been rewritten, unless its id shows that it was not.
    dropped_by_both = filter(str.strip, (old - mine) & (old - other))
    return any(_item_id(unit) in (None, *new_ids) for unit in dropped_by_both)


def _units(lines: list[str]) -> list[str]:
    """Joins each bullet with its indented lines. Every other line is a unit by itself."""
    text = "".join(f"{line}\n" for line in lines)
    return re.findall(_ITEM_OR_LINE, text)


def _union(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Returns their units without those that we removed, and with those that we added."""
    old = Counter(base)
    mine = Counter(ours)
    removed_by_us = (old - mine) - (old - Counter(theirs))
    added_after = _added_by_us(base, ours, theirs)
    merged: list[str] = []
    waiting = added_after.pop(None, [])
    for unit in theirs:
        if unit in mine and unit.strip():  # what they added here comes before what we did
            _insert_before_last_blanks(merged, waiting)
            waiting = added_after.pop(unit, [])
        if removed_by_us[unit]:
            removed_by_us[unit] -= 1
        else:
            merged.append(unit)
    return merged + waiting


def _added_by_us(
    base: list[str], ours: list[str], theirs: list[str]
) -> dict[str | None, list[str]]:
    """Groups the units that only we have by the shared unit that they follow, or None at the top."""
    known = Counter(base) | Counter(theirs)
    present = set(theirs)
    added_after: dict[str | None, list[str]] = {}
    anchor = None
    for unit in ours:
        known[unit] -= 1
        if known[unit] < 0:
            added_after.setdefault(anchor, []).append(unit)
        elif unit in present and unit.strip():
            anchor = unit
    return added_after


def _insert_before_last_blanks(lines: list[str], new: list[str]) -> None:
    """Adds `new` to `lines` in place, after the last line that is not blank."""
    place = len(lines)
    while place and not lines[place - 1].strip():
        place -= 1
    lines[place:place] = new


def _joined_lists(stretch: Stretch) -> list[str]:
    """Merges a list section by section. A heading stays for as long as a line stands under it."""
    base, ours, theirs = map(_sections, stretch)
    merged: list[str] = []
    for heading in _union([], list(ours), list(theirs)):
        old, mine, other = (side.get(heading, []) for side in (base, ours, theirs))
        lines = _union(_without_blanks(old), _without_blanks(mine), _without_blanks(other))
        is_dropped = heading in base and not (heading in ours and heading in theirs)
        if heading and is_dropped and not lines:
            continue
        if heading:
            if merged and merged[-1].strip():
                merged.append("")
            merged.append(heading)
        model = mine or other  # the section keeps the blank lines around this version
        if model[:1] == [""] and (lines or heading):
            merged.append("")
        merged += lines
        if model[-1:] == [""] and lines:
            merged.append("")
    if stretch.ours[:1] == [""] and merged and merged[0].strip():
        merged.insert(0, "")
    return merged


def _without_blanks(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip()]


def _sections(lines: list[str]) -> dict[str, list[str]]:
    """Groups lines by the heading above them. Those before any heading are under ""."""
    sections: dict[str, list[str]] = {"": []}
    current = sections[""]
    for line in lines:
        if HEADING.match(line):
            current = sections.setdefault(line, [])
        else:
            current.append(line)
    return sections
