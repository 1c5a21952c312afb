"""A three-way merge of a header, field by field. Comments and each field's spelling stay."""

from akm.text.diff3 import ConflictError
from akm.text.frontmatter import Value, field_lines, read_header, with_fields

_EARLIEST, _LATEST = ("date created",), ("date modified", "akmLastSeen")


class _Version:
    def __init__(self, text: str) -> None:
        self.text, header = text, read_header(text)
        if header.problem:
            raise ConflictError(f"its header cannot be read: {header.problem[1]}")
        self.values, self.units = header.fields, field_lines(text) if text else []
        keys = {line: key for key, line in header.lines.items()}
        self.fields: dict[str, str] = {}
        self.remarks: list[str] = []  # comments, blank lines and the two rules
        line = 1
        for unit in self.units:
            if line in keys:
                self.fields[keys[line]] = unit
            else:
                self.remarks.append(unit)
            line += unit.count("\n") + 1


def merge_header(base: str, ours: str, theirs: str) -> str:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if not ours or not theirs:
        raise ConflictError("one side removed the header, and the other edited it")
    old, kept, other = map(_Version, (base or "---\n---\n", ours, theirs))
    if other.remarks not in (old.remarks, kept.remarks):
        if kept.remarks != old.remarks:
            raise ConflictError("both sides changed the header's comments")
        kept, other = other, kept
    keys = {**old.fields, **kept.fields, **other.fields}
    values = {key: _value(key, *(v.values.get(key) for v in (old, kept, other))) for key in keys}
    text = "\n".join(_with_fields_of(other, old, kept)) + "\n"
    if not (written := read_header(text)).problem:
        differing = {k: value for k, value in values.items() if value != written.fields.get(k)}
        text = with_fields(text, differing) if differing else text
    if read_header(text).fields != {k: value for k, value in values.items() if value is not None}:
        raise ConflictError("the two edits of its header do not fit together")
    return text


def _with_fields_of(other: _Version, old: _Version, kept: _Version) -> list[str]:
    """The units of `kept`, with those that only `other` changed, added or removed."""
    units = list(kept.units)
    place = units.index(next(unit for unit in units if unit.strip())) + 1
    for key in {**other.fields, **old.fields}:
        was, mine, new = (version.fields.get(key) for version in (old, kept, other))
        if mine is not None:
            place = units.index(mine)
        if mine == was and new != was:
            units[place : place + (mine is not None)] = [] if new is None else [new]
            mine = new
        elif new not in (was, mine) and "#" in (new or ""):
            raise ConflictError(f"both sides changed `{key}`")
        place += mine is not None
    return units


def _value(key: str, old: Value, mine: Value, other: Value) -> Value:
    if other in (old, mine):
        return mine
    if mine == old:
        return other
    if key in _EARLIEST + _LATEST and isinstance(mine, str) and isinstance(other, str):
        return min(mine, other) if key in _EARLIEST else max(mine, other)
    was, first, second = ([] if value is None else value for value in (old, mine, other))
    if isinstance(was, list) and isinstance(first, list) and isinstance(second, list):
        still = [each for each in first if each in second or each not in was]
        return still + [each for each in second if each not in first and each not in was] or None
    raise ConflictError(f"both sides changed `{key}`")
