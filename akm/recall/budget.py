"""How much a brief may say."""

from typing import NamedTuple

LIMIT = 8000  # characters
_BYTES = 9600  # Codex counts bytes, and cuts near 10,000


class Room(NamedTuple):
    """What is left of a brief's budget. A Hangul syllable takes one character and three bytes."""

    characters: int = LIMIT
    in_bytes: int = _BYTES

    def after(self, text: str) -> "Room":
        """Gives the room that is left once this text is in the brief."""
        return Room(self.characters - len(text), self.in_bytes - len(text.encode()))

    def without(self, text: str) -> "Room":
        """Gives the room that there is once this text is taken out of the brief again."""
        return Room(self.characters + len(text), self.in_bytes + len(text.encode()))

    def holds(self, text: str) -> bool:
        """Tells whether this text fits."""
        return min(self.after(text)) >= 0

    @classmethod
    def of(cls, characters: int) -> "Room":
        """Makes a part of the budget, with its share of the bytes."""
        return cls(characters, characters * _BYTES // LIMIT)
