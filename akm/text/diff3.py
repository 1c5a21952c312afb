"""git's three-way comparison of lines."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from akm.process import run

_CONFLICT = re.compile(r"<{7}.*\n([\d\n]*)\|{7}.*\n([\d\n]*)={7}\n([\d\n]*)>{7}.*\n")
_MOST_CONFLICTS = 127  # up to here, git's exit status counts the conflicts
_SECONDS_FOR_GIT = 300


class ConflictError(Exception):
    """Two edits of one text cannot both be kept for certain. The message says why."""


class Stretch(NamedTuple):
    """The same place in three versions. Where git has merged it, all three are the result."""

    base: list[str]
    ours: list[str]
    theirs: list[str]


def compare(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[Stretch]:
    """Merges three versions with git, and returns the merged stretches and the conflicts, in turn.

    git sees a number for each line, so no text is taken for a marker or reaches the disk.
    """
    lines = list(dict.fromkeys([*base, *ours, *theirs]))
    numbers = {line: f"{number}\n" for number, line in enumerate(lines)}
    sides = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, side in sides.items():
            numbered = "".join(numbers[line] for line in side)
            Path(folder, name).write_bytes(numbered.encode())
        command = ["git", "merge-file", "--stdout", "--diff3", *sides]
        ran = run(command, cwd=Path(folder), timeout=_SECONDS_FOR_GIT)
    if ran.status not in range(_MOST_CONFLICTS + 1):
        raise ConflictError(f"merging takes git, and {ran.complaint}")
    pieces = []
    for piece in _CONFLICT.split(ran.stdout.decode()):
        pieces.append([lines[int(number)] for number in piece.split()])
    stretches = [Stretch(pieces[0], pieces[0], pieces[0])]
    # Four pieces follow for each conflict: its three versions, and the merged lines after it.
    for start in range(1, len(pieces), 4):
        mine, old, other, merged = pieces[start : start + 4]
        stretches.append(Stretch(old, mine, other))
        stretches.append(Stretch(merged, merged, merged))
    return stretches
