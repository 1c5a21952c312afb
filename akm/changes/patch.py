"""What the journal keeps of an edit, and how the edit is taken back."""

from dataclasses import dataclass
from pathlib import Path
from typing import AnyStr

from akm.changes.blob import Blob, Content, digest
from akm.changes.changeset import Edit

_CONTEXT = 8192  # bytes on each side: most notes are kept whole, and a large index is not


@dataclass(frozen=True)
class Patch:
    """The lines that differ, and around them the `context` that a merge needs to find them again.

    Records of format 1 have no context. An attachment has nothing but its digests.
    """

    path: Path
    before: str | None  # digests of the whole file
    after: str | None
    offset: int = 0
    removed: bytes = b""
    inserted: bytes = b""
    context: tuple[bytes, bytes] | None = None
    is_streamed: bool = False

    @classmethod
    def of(cls, edit: Edit) -> "Patch":
        digests = digest(edit.before), digest(edit.after)
        if isinstance(edit.before, Blob) or isinstance(edit.after, Blob):
            return cls(edit.path, *digests, is_streamed=True)
        old, new = edit.before or b"", edit.after or b""
        start = end = 0
        if b"\0" not in old:  # UTF-16 cannot be cut at a newline byte
            start = old.rfind(b"\n", 0, common_prefix(old, new)) + 1
            end = common_prefix(old[start:][::-1], new[start:][::-1])
            if not all(side[: len(side) - end][-1:] in (b"", b"\n") for side in (old, new)):
                end = len(old[len(old) - end :].partition(b"\n")[2])
        stop = len(old) - end
        first = old.rfind(b"\n", 0, max(0, start - _CONTEXT)) + 1
        last = old.find(b"\n", stop + _CONTEXT) + 1 or len(old)
        context = old[first:start], old[stop:last]
        return cls(
            edit.path, *digests, start, old[start:stop], new[start : len(new) - end], context
        )

    def is_intact(self, current: Content) -> bool:
        return digest(current) == self.after

    def reverted(self, current: bytes | None) -> bytes | None:
        """The file as it was, given that it `is_intact`."""
        if self.before is None:
            return None
        content = current or b""
        return content[: self.offset] + self.removed + content[self.offset + len(self.inserted) :]

    def excerpts(self) -> tuple[bytes, bytes]:
        """As much of the file as is kept: before the edit, and after it."""
        lead, trail = self.context or (b"", b"")
        return lead + self.removed + trail, lead + self.inserted + trail

    @property
    def starts_at_top(self) -> bool:
        return self.offset == len(self.context[0] if self.context else b"")


def common_prefix(a: AnyStr, b: AnyStr) -> int:
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        if a[low:middle] == b[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
