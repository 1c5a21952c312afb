"""What a model has decided about entries, once code has verified it."""

from dataclasses import dataclass, field

from akm.importing.entries import Entry, Placement


@dataclass(frozen=True)
class Ruling:
    """What becomes of one entry, or of some neighbours that belong together."""

    keys: tuple[str, ...]  # of those entries
    pieces: tuple[Entry, ...] = ()  # the texts to file
    rest: str = ""  # the lines that are in no piece
    why_not: str = ""  # the reason why nothing is to be filed


@dataclass(frozen=True)
class Answers:
    """All that a model has said about one import. Both are empty where none was asked."""

    rulings: dict[str, Ruling] = field(default_factory=dict)  # by the key of each entry
    placements: dict[str, Placement] = field(default_factory=dict)  # by a folder's name for a note
