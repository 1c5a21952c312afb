"""Which note became which, on evidence. An equal name alone is none, and nor is an equal header."""

from collections import Counter
from collections.abc import Iterable

from akm.text.decoding import fold
from akm.vault.note import Note

_KEPT = 0.5  # of the old note's lines, for a note that carries its name


def renames(gone: Iterable[Note], come: Iterable[Note]) -> dict[str, str]:
    """The new path of each note that has exactly one successor, and no rival for it."""
    by_body: dict[str, list[Note]] = {}
    by_name: dict[str, list[Note]] = {}
    for note in come:
        by_body.setdefault(note.body.strip(), []).append(note)
        for name in {fold(name) for name in (note.stem, *note.get_list("aliases"))}:
            by_name.setdefault(name, []).append(note)
    found = {}
    for old in gone:
        same = by_body.get(old.body.strip(), []) if old.body.strip() else []
        if len(same) != 1:
            same = [new for new in by_name.get(fold(old.stem), []) if share_kept(old, new) > _KEPT]
        if len(same) == 1:
            found[old.path] = same[0].path
    claims = Counter(found.values())
    return {old: new for old, new in found.items() if claims[new] == 1}


def share_kept(old: Note, new: Note) -> float:
    lines = set(filter(str.strip, old.body.split("\n")))
    return len(lines.intersection(new.body.split("\n"))) / len(lines) if lines else 1.0
