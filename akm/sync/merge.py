"""A three-way merge of one Markdown file: its header field by field, its body item by item."""

import re
from difflib import SequenceMatcher

from akm.vault.frontmatter import Value, read_header, with_fields

_ITEM_ID = re.compile(r"\s(\^[\w-]+)\s*\Z")


class ConflictError(Exception):
    """Both sides changed the same thing, in different ways."""


def merge(base: str, ours: str, theirs: str, *, is_list: bool = False) -> str:
    """In a list, such as the index or the log, every line stands alone and nothing conflicts."""
    headers = [read_header(text) for text in (base, ours, theirs)]
    if any(header.problem for header in headers):
        raise ConflictError
    bodies = [
        text[header.end :] for text, header in zip((base, ours, theirs), headers, strict=True)
    ]
    old, mine, other = (header.fields for header in headers)
    merged = {
        key: _field(key, old.get(key), mine.get(key), other.get(key)) for key in {**mine, **other}
    }
    kept = (
        theirs[: headers[2].end]
        if ours[: headers[1].end] == base[: headers[0].end]
        else ours[: headers[1].end]
    )
    edits = {
        key: value for key, value in merged.items() if value != read_header(kept).fields.get(key)
    }
    return (with_fields(kept, edits) if edits else kept) + "".join(
        _body(*map(_units, bodies), is_list=is_list)
    )


def _field(key: str, old: Value, mine: Value, other: Value) -> Value:
    if other in (old, mine):
        return mine
    if mine == old:
        return other
    if key in ("date created", "date modified", "akmLastSeen"):
        return (min if key == "date created" else max)(str(mine), str(other))
    if isinstance(mine, list) and isinstance(other, list):
        was = old if isinstance(old, list) else []
        return [v for v in mine if v in other or v not in was] + [
            v for v in other if v not in mine and v not in was
        ]
    raise ConflictError


def _units(body: str) -> list[str]:
    """Lines, with a bullet's indented lines joined to it."""
    return re.findall(
        r"[-*+] .*\n(?:\n*+[ \t]+.*\n)*|.*\n", body.removesuffix("\n") + "\n" if body else ""
    )


def _body(base: list[str], ours: list[str], theirs: list[str], *, is_list: bool) -> list[str]:
    """Units that neither side touched are anchors; each stretch between two is merged alone."""
    mine, other = _unchanged(base, ours), _unchanged(base, theirs)
    anchors = [(i, mine[i], other[i]) for i in range(len(base)) if i in mine and i in other]
    merged: list[str] = []
    i = j = k = 0
    for next_i, next_j, next_k in [*anchors, (len(base), len(ours), len(theirs))]:
        merged += _stretch(base[i:next_i], ours[j:next_j], theirs[k:next_k], is_list=is_list)
        merged += base[next_i : next_i + 1]
        i, j, k = next_i + 1, next_j + 1, next_k + 1
    return merged


def _unchanged(base: list[str], side: list[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, base, side, autojunk=len(base) > 2000).get_matching_blocks()
    return {a + n: b + n for a, b, size in blocks for n in range(size)}


def _stretch(base: list[str], ours: list[str], theirs: list[str], *, is_list: bool) -> list[str]:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, mine, other = set(base), set(ours), set(theirs)
    if not is_list:
        _refuse_overlap(old, mine, other)
    merged = [unit for unit in ours if unit in other or unit not in old or not unit.strip()]
    place = len(merged)
    for unit in theirs:
        if unit.startswith("#") and unit in merged:  # what follows goes at the end of its section
            later = (
                n for n in range(merged.index(unit) + 1, len(merged)) if merged[n].startswith("#")
            )
            place = next(later, len(merged))
            while not merged[place - 1].strip():
                place -= 1
        elif unit not in old and unit not in mine and unit.strip():
            added = ["\n", unit, "\n"] if unit.startswith("#") else [unit]
            place = len(merged) if unit.startswith("#") else place
            merged[place:place] = added
            place += len(added)
    return merged


def _refuse_overlap(old: set[str], mine: set[str], other: set[str]) -> None:
    """Outside a list, only whole bullets merge, and only where the two sides touched different ones."""
    touched = [
        unit
        for unit in (old ^ mine) | (old ^ other)
        if unit.strip() and not (unit in mine and unit in other)
    ]
    ids = [found[1] for unit in (mine ^ other) - old if (found := _ITEM_ID.search(unit))]
    both_replaced = (
        any(not _ITEM_ID.search(u) for u in old - mine - other if u.strip())
        and (mine ^ other) - old
    )
    if (
        len(ids) > len(set(ids))
        or both_replaced
        or not all(unit.startswith(("- ", "* ", "+ ")) for unit in touched)
    ):
        raise ConflictError
