"""How alike two texts are: the same, one copied from the other, or on the same subject."""

import hashlib
import re
import unicodedata

from akm.text.markdown import BULLET


def body_key(text: str) -> str:
    """Equal for texts that differ only in Unicode form, outer blanks or a leading bullet."""
    text = unicodedata.normalize("NFC", text.strip())
    if bullet := BULLET.match(text):
        text = text[bullet.end() :]
    text = "\n".join(map(str.strip, text.split("\n")))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def letters(text: str) -> str:
    """Only the letters and digits, so that reflowing and markup make no difference."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def overlap(a: set[str], b: set[str]) -> float:
    """Dice's coefficient: 1 for equal sets, 0 for sets with nothing in common."""
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else 0.0
