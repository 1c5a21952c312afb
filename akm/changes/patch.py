"""What the journal keeps of an edit, and how the edit is taken back."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import AnyStr

from akm.changes.changeset import Edit
from akm.text.decoding import decode


@dataclass(frozen=True)
class Patch:
    """Only the lines that differ, so a line added to a large index costs the journal one line."""

    path: Path
    before: str | None  # digests of the whole file
    after: str | None
    offset: int
    removed: bytes
    inserted: bytes

    @classmethod
    def of(cls, edit: Edit) -> "Patch":
        old, new = edit.before or b"", edit.after or b""
        start = end = 0
        if b"\0" not in old:  # UTF-16 cannot be cut at a newline byte
            start = old.rfind(b"\n", 0, common_prefix(old, new)) + 1
            end = common_prefix(old[start:][::-1], new[start:][::-1])
            if not all(side[: len(side) - end][-1:] in (b"", b"\n") for side in (old, new)):
                end = len(old[len(old) - end :].partition(b"\n")[2])
        removed, inserted = old[start : len(old) - end], new[start : len(new) - end]
        return cls(edit.path, digest(edit.before), digest(edit.after), start, removed, inserted)

    def is_intact(self, current: bytes | None) -> bool:
        return digest(current) == self.after

    def reverted(self, current: bytes | None) -> bytes | None:
        """The file as it was, given that it `is_intact`."""
        if self.before is None:
            return None
        content = current or b""
        return content[: self.offset] + self.removed + content[self.offset + len(self.inserted) :]

    def reverted_among_others(self, current: bytes, *, lenient: bool = False) -> bytes | None:
        """Take this edit's lines out of a file that others have written to since.

        Headings, blank lines and the modification date stay, as later lines may rest on them.
        None means that one of the edit's own lines has been edited, which `lenient` lets pass.
        """
        from difflib import SequenceMatcher

        file = decode(current)
        lines = file.text.split("\n")
        old, new = (
            side.removeprefix(file.bom).decode(file.encoding, "surrogateescape").splitlines()
            for side in (self.removed, self.inserted)
        )
        for kind, i, j, k, m in reversed(SequenceMatcher(None, old, new).get_opcodes()):
            if kind == "equal":
                continue
            own = [line for line in new[k:m] if not _is_scaffolding(line)]
            place = _take_out(lines, own, lenient=lenient)
            if place is None:
                return None
            back = [line for line in old[i:j] if not _is_scaffolding(line) or line not in lines]
            if place < 0:
                place = self._place_of(lines, current, new[:k])
            lines[place:place] = [line for line in back if not line.startswith("date modified:")]
        return file.encode("\n".join(lines))

    def _place_of(self, lines: list[str], current: bytes, preceding: list[str]) -> int:
        """Where deleted lines belong: after the line that they followed, else at their offset."""
        if preceding and preceding[-1].strip() and preceding[-1] in lines:
            return lines.index(preceding[-1]) + 1
        return min(current.count(b"\n", 0, self.offset) + len(preceding), len(lines) - 1)


def digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _take_out(lines: list[str], own: list[str], *, lenient: bool) -> int | None:
    """Remove `own` from `lines`. Returns where the first stood, -1 for none, None if one is gone."""
    place = -1
    for line in reversed(own):
        if line in lines:
            earlier = lines[:place] if place >= 0 and line in lines[:place] else lines
            place = len(earlier) - 1 - earlier[::-1].index(line)
            del lines[place]
        elif not lenient:
            return None
    return place


def _is_scaffolding(line: str) -> bool:
    return not line.strip() or line.startswith(("#", "date modified:"))


def common_prefix(a: AnyStr, b: AnyStr) -> int:
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        if a[low:middle] == b[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
