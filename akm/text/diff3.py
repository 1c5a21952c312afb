"""git's three-way comparison of lines."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from akm.process import run

_CONFLICT = re.compile(r"<{7}.*\n([\d\n]*)\|{7}.*\n([\d\n]*)={7}\n([\d\n]*)>{7}.*\n")


class ConflictError(Exception):
    """Two edits of one text cannot both be kept for certain. The message says why."""


class Stretch(NamedTuple):
    """The same place in three versions. Where git has merged it, all three are the result."""

    base: list[str]
    ours: list[str]
    theirs: list[str]


def compare(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[Stretch]:
    """git sees a number for each line, so no text is taken for a marker or reaches the disk."""
    lines = list(dict.fromkeys([*base, *ours, *theirs]))
    numbers = {line: f"{number}\n" for number, line in enumerate(lines)}
    sides = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, side in sides.items():
            Path(folder, name).write_bytes("".join(map(numbers.__getitem__, side)).encode())
        ran = run(
            ["git", "merge-file", "--stdout", "--diff3", *sides], cwd=Path(folder), timeout=300
        )
    if ran.status not in range(128):  # up to there, it counts the conflicts
        raise ConflictError(f"merging takes git, and {ran.complaint}")
    pieces = [
        [lines[int(n)] for n in piece.split()] for piece in _CONFLICT.split(ran.stdout.decode())
    ]
    stretches = [Stretch(pieces[0], pieces[0], pieces[0])]
    for start in range(1, len(pieces), 4):
        mine, old, other, merged = pieces[start : start + 4]
        stretches += [Stretch(old, mine, other), Stretch(merged, merged, merged)]
    return stretches
