"""How alike two texts are: the same, one copied from the other, or on the same subject."""

import hashlib
import re
import unicodedata

from akm.text.markdown import BULLET
from akm.text.remark import without_remarks

_RUN = 16  # in UTF-8, about three English words or five Hangul syllables
_LAYOUT = r"(?m)^[ \t>]*+(?:#{1,6} |[-*+] )| \^[\w-]+$|\*\*|`|[^\S\n]|\n"


def body_key(text: str) -> str:
    """Equal for texts that differ only in Unicode form, outer blanks or a leading bullet."""
    text = unicodedata.normalize("NFC", text.strip())
    if (bullet := BULLET.match(text)) and not re.search(r"\n\S", text):
        text = text[bullet.end() :].replace("\n  ", "\n")
    text = "\n".join(map(str.rstrip, text.split("\n")))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def letters(text: str) -> str:
    """Only the letters and digits, so that reflowing and markup make no difference."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def overlap(a: set[str], b: set[str]) -> float:
    """Dice's coefficient: 1 for equal sets, 0 for sets with nothing in common."""
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else 0.0


def essence(text: str) -> str:
    """Every character that carries meaning: without line breaks, bullets, emphasis and block ids."""
    return re.sub(_LAYOUT, "", unicodedata.normalize("NFC", without_remarks(text)))


def coverage(text: str, other: set[bytes]) -> tuple[int, int]:
    """How many bytes of the text's letters lie in runs that `other` has too, and of how many."""
    data = letters(text).encode()
    covered = end = 0
    for start in range(len(data) - _RUN + 1):
        if data[start : start + _RUN] in other:
            covered += start + _RUN - max(start, end)
            end = start + _RUN
    return covered, len(data)


def runs(text: str) -> set[bytes]:
    data = letters(text).encode()
    return {data[start : start + _RUN] for start in range(len(data) - _RUN + 1)}
