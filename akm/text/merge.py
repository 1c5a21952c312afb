"""The three-way merge behind undo and sync: git's, with akm's policy where git gives up.

git stops at edits that touch, and in a cumulative note most edits do: both sides add an item at
the end. Such a place is settled only where no line changes its meaning by it.
"""

import re
from collections import Counter
from typing import NamedTuple

from akm.text.diff3 import ConflictError, Stretch, compare
from akm.text.frontmatter import body_offset
from akm.text.markdown import BULLET, HEADING
from akm.text.merge_header import merge_header
from akm.text.remark import without_remarks

_ITEM_ID = re.compile(r"\s(\^[\w-]+)[ \t]*$", re.MULTILINE)
_OVERLAP = "both sides changed the same lines"


class _Change(NamedTuple):
    """One side's edit of a stretch: the base's lines from `start` to `end` became `lines`."""

    start: int
    end: int
    lines: list[str]


def merge(base: str, ours: str, theirs: str, *, is_list: bool = False) -> str:
    """In a list, such as the index or the log, every line stands alone and nothing conflicts."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    cuts = [(text, body_offset(text)) for text in (base, ours, theirs)]
    header = merge_header(*(text[:cut] for text, cut in cuts))
    body = _merge_body(*(text[cut:] for text, cut in cuts), is_list=is_list)
    if not header and body_offset(body):
        raise ConflictError("the two edits together would make a header")
    return f"{header}\n{body}" if body and header[-1:] not in ("", "\n") else header + body


def _merge_body(base: str, ours: str, theirs: str, *, is_list: bool) -> str:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, mine, other = (t.removesuffix("\n").split("\n") if t else [] for t in (base, ours, theirs))
    merged: list[str] = []
    for stretch in compare(old, mine, other):
        if stretch.ours == stretch.theirs:
            merged += stretch.ours
        else:
            merged += _joined_lists(stretch) if is_list else _settled(stretch)
    # The final line end is that of the side which changed how the text ends.
    last = ours if mine[-1:] != old[-1:] or ours[-1:] != base[-1:] else theirs
    return "\n".join(merged) + ("\n" if merged and last[-1:] in ("", "\n") else "")


def _settled(stretch: Stretch) -> list[str]:
    try:
        return _joined_items(stretch)
    except ConflictError:
        return _side_by_side(stretch)


def _side_by_side(stretch: Stretch) -> list[str]:
    """Two edits of which one ends where the other starts."""
    base = stretch.base
    changes = (_change(base, side) for side in (stretch.theirs, stretch.ours))
    first, second = sorted(changes, key=lambda change: (change.start, change.end))
    if first.end > second.start or first.start == second.end:
        raise ConflictError(_OVERLAP)
    gone, between = base[first.start : first.end], base[first.end : second.start]
    if _leans_on(gone, first.lines, [*between, *second.lines]):
        raise ConflictError("one side added to a part that the other removed or replaced")
    if first.lines and not gone and base[second.start][:1] in (" ", "\t"):
        raise ConflictError(_OVERLAP)
    # akm sets its first item apart from the text above. Once that is gone, the next one is first.
    is_first_item = gone[:1] == [""] and not first.lines and _starts_with_item(second.lines)
    gap = [""] if is_first_item and _ITEM_ID.search(second.lines[-1]) else []
    return [*base[: first.start], *first.lines, *between, *gap, *second.lines, *base[second.end :]]


def _change(base: list[str], side: list[str]) -> _Change:
    shared = min(len(base), len(side))
    start = next((n for n in range(shared) if base[n] != side[n]), shared)
    tail = next((n for n in range(shared - start) if base[-1 - n] != side[-1 - n]), shared - start)
    return _Change(start, len(base) - tail, side[start : len(side) - tail])


def _leans_on(gone: list[str], instead: list[str], following: list[str]) -> bool:
    """Whether `following` continues lines that are gone, or stands under a heading or lead-in there."""
    text = next((line for line in following if line.strip()), "")
    if not gone or not text or HEADING.match(text) or gone[-1].endswith("-->"):
        return False
    if text[0] in " \t":
        return True
    lost = set(gone) - set(instead)
    leads_in = (line for line in lost if line.rstrip("*_ ").endswith(":") and line[0] not in " \t")
    return any(map(HEADING.match, lost)) or (BULLET.match(text) is not None and any(leads_in))


def _starts_with_item(lines: list[str]) -> bool:
    return bool(lines) and lines[0].startswith(("- ", "* ", "+ "))


def _joined_items(stretch: Stretch) -> list[str]:
    """Whole bullets merge, where the two sides touched different ones."""
    base, ours, theirs = map(_items, stretch)
    # Two machines that saved the same item differ only in its date and writer.
    added = {without_remarks(unit): unit for unit in theirs if unit not in base}
    ours = [unit if unit in base else added.get(without_remarks(unit), unit) for unit in ours]
    old, mine, other = map(Counter, (base, ours, theirs))
    if any(not _starts_with_item([unit]) for unit in old if unit.strip()):
        raise ConflictError(_OVERLAP)
    new = (mine - old) | (other - old)
    ids = [found[1] for unit in new if (found := _ITEM_ID.search(unit))]
    both_dropped = [unit for unit in (old - mine) & (old - other) if unit.strip()]
    marks = [_ITEM_ID.search(unit) for unit in both_dropped]
    replaced = any(mark is None or mark[1] in ids for mark in marks) and any(map(str.strip, new))
    loose = [u for u in (mine - old) + (other - old) if u.strip() and not _starts_with_item([u])]
    if replaced or len(ids) > len(set(ids)) or any(u not in mine or u not in other for u in loose):
        raise ConflictError(_OVERLAP)
    return "\n".join(merged).split("\n") if (merged := _union(base, ours, theirs)) else []


def _items(lines: list[str]) -> list[str]:
    """The lines, with a bullet's indented lines joined to it."""
    text = "".join(f"{line}\n" for line in lines)
    return re.findall(r"([-*+] .*(?:\n++[ \t].*)*+|.*)\n", text)


def _union(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Their units without those that we removed, and ours, each after what it followed."""
    old, mine = Counter(base), Counter(ours)
    removed, known = old - mine - (old - Counter(theirs)), old | Counter(theirs)
    added: dict[str | None, list[str]] = {}
    anchor, present = None, set(theirs)
    for unit in ours:
        known[unit] -= 1
        if known[unit] < 0:
            added.setdefault(anchor, []).append(unit)
        elif unit in present and unit.strip():
            anchor = unit
    merged, waiting = list[str](), added.pop(None, [])
    for unit in theirs:
        if unit in mine and unit.strip():  # what they added here comes before what we did
            blanks = _without_last_blanks(merged) if waiting else []
            merged += waiting + blanks
            waiting = added.pop(unit, [])
        removed[unit] -= 1
        merged += [unit] if removed[unit] < 0 else []
    return merged + waiting


def _without_last_blanks(lines: list[str]) -> list[str]:
    """Take the blank lines off the end, and return them."""
    blanks = []
    while lines and not lines[-1].strip():
        blanks.append(lines.pop())
    return blanks


def _joined_lists(stretch: Stretch) -> list[str]:
    """Section by section. A heading stays for as long as a line stands under it."""
    base, ours, theirs = map(_sections, stretch)
    merged: list[str] = []
    for heading in _union([], list(ours), list(theirs)):
        sides = [side.get(heading, []) for side in (base, ours, theirs)]
        lines = _union(*([line for line in side if line.strip()] for side in sides))
        is_dropped = heading in base and not (heading in ours and heading in theirs)
        if heading and is_dropped and not lines:
            continue
        model = sides[1] or sides[2]
        if heading:
            merged += [""] if merged and merged[-1].strip() else []
            merged.append(heading)
        merged += ([""] if model[:1] == [""] and (lines or heading) else []) + lines
        merged += [""] if lines and model[-1:] == [""] else []
    starts_apart = stretch.ours[:1] == [""] and merged and merged[0].strip()
    return ["", *merged] if starts_apart else merged


def _sections(lines: list[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {"": []}
    current = sections[""]
    for line in lines:
        if HEADING.match(line):
            current = sections.setdefault(line, [])
        else:
            current.append(line)
    return sections
