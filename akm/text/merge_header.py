"""A three-way merge of a header, field by field. Comments and each field's spelling stay."""

from akm.text.diff3 import ConflictError
from akm.text.frontmatter import Value, field_lines, read_header, with_fields

# Where both sides changed one of these dates, the earlier or the later one holds.
_EARLIEST = ("date created",)
_LATEST = ("date modified", "akmLastSeen")
_EMPTY_HEADER = "---\n---\n"


class _Version:
    """One version of a header, cut into pieces: its fields as they are written, and other lines."""

    def __init__(self, text: str) -> None:
        header = read_header(text)
        if header.problem:
            raise ConflictError(f"its header cannot be read: {header.problem[1]}")
        self.values = header.fields
        self.pieces = field_lines(text)
        self.fields: dict[str, str] = {}
        self.other_lines: list[str] = []  # comments, blank lines and the two rules
        keys_by_line = {line: key for key, line in header.lines.items()}
        line = 1
        for piece in self.pieces:
            if line in keys_by_line:
                self.fields[keys_by_line[line]] = piece
            else:
                self.other_lines.append(piece)
            line += piece.count("\n") + 1


def merge_header(base: str, ours: str, theirs: str) -> str:
    """Merges two edits of one header. Raises ConflictError if they cannot both be kept."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if not ours or not theirs:
        raise ConflictError("one side removed the header, and the other edited it")
    old = _Version(base or _EMPTY_HEADER)
    kept, other = _kept_and_other(old, _Version(ours), _Version(theirs))
    values = {}
    for key in {**old.fields, **kept.fields, **other.fields}:
        values[key] = _merged_value(
            key, old.values.get(key), kept.values.get(key), other.values.get(key)
        )
    text = "\n".join(_merged_pieces(old, kept, other)) + "\n"
    written = read_header(text)
    differing = {key: value for key, value in values.items() if value != written.fields.get(key)}
    if differing and not written.problem:
        text = with_fields(text, differing)
    expected = {key: value for key, value in values.items() if value is not None}
    if read_header(text).fields != expected:
        raise ConflictError("the two edits of its header do not fit together")
    return text


def _kept_and_other(old: _Version, ours: _Version, theirs: _Version) -> tuple[_Version, _Version]:
    """Returns first the side whose layout is kept: ours, unless only they changed the comments."""
    if theirs.other_lines in (old.other_lines, ours.other_lines):
        return ours, theirs
    if ours.other_lines != old.other_lines:
        raise ConflictError("both sides changed the header's comments")
    return theirs, ours


def _merged_pieces(old: _Version, kept: _Version, other: _Version) -> list[str]:
    """Returns the pieces of `kept`, with the fields that only `other` changed, added or removed."""
    pieces = list(kept.pieces)
    opening_rule = next(filter(str.strip, pieces))
    place = pieces.index(opening_rule) + 1
    for key in {**other.fields, **old.fields}:
        was = old.fields.get(key)
        mine = kept.fields.get(key)
        new = other.fields.get(key)
        if mine is not None:
            place = pieces.index(mine)
        if mine == was and new != was:
            if mine is not None:
                del pieces[place]
            if new is not None:
                pieces.insert(place, new)
            mine = new
        elif new is not None and new not in (was, mine) and "#" in new:  # its comment would be lost
            raise ConflictError(f"both sides changed `{key}`")
        if mine is not None:
            place += 1
    return pieces


def _merged_value(key: str, old: Value, mine: Value, other: Value) -> Value:
    """Merges one field. If both sides changed it, only dates and lists can be merged."""
    if other in (old, mine):
        return mine
    if mine == old:
        return other
    if isinstance(mine, str) and isinstance(other, str):
        if key in _EARLIEST:
            return min(mine, other)
        if key in _LATEST:
            return max(mine, other)
    was = _as_list(key, old)
    first = _as_list(key, mine)
    second = _as_list(key, other)
    still_there = [each for each in first if each in second or each not in was]
    added = [each for each in second if each not in first and each not in was]
    return (still_there + added) or None


def _as_list(key: str, value: Value) -> list[Value]:
    """Returns a list as it is, and no value as an empty one. Any other value is a conflict."""
    if value is None:
        return []
    if not isinstance(value, list):
        raise ConflictError(f"both sides changed `{key}`")
    return value
