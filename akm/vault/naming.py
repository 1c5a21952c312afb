"""File names that are readable, distinct, and safe on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from akm.text.decoding import fold
from akm.text.korean import romanise

_MAX_CHARACTERS = 60
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|readme|index|log")


def slug(title: str, *, ascii_only: bool = False) -> str:
    text = unicodedata.normalize("NFKC", title[:500]).lower()
    text = re.sub(r"['’]", "", text).replace("c++", "cpp").replace("c#", "c-sharp")
    if ascii_only:
        text = unicodedata.normalize("NFKD", romanise(text)).encode("ascii", "ignore").decode()
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    name = "-".join(word for word in kept.split() if any(map(str.isalnum, word)))
    if len(name) > _MAX_CHARACTERS:
        name = name[: _MAX_CHARACTERS + 1].rsplit("-", 1)[0][:_MAX_CHARACTERS]
    name = name.encode()[:180].decode(errors="ignore")
    if not name:
        import hashlib  # slow to load, and hooks come this way

        return "note-" + hashlib.sha256(title.encode(errors="replace")).hexdigest()[:6]
    return f"{name}-note" if _RESERVED.fullmatch(name) else name


def safe_name(name: str, *, ascii_only: bool = False) -> str:
    """The name as it is, where that is safe on every system and inside a link; else its slug."""
    name = unicodedata.normalize("NFC", name)
    is_safe = re.fullmatch(r"\w[\w &(),'+.-]*(?<![ .])", name) and len(name.encode()) <= 180
    reserved = _RESERVED.fullmatch(name.partition(".")[0].lower())
    return (
        name
        if is_safe and not reserved and (name.isascii() or not ascii_only)
        else slug(name, ascii_only=ascii_only)
    )


class Namer:
    """Gives names that are not taken. It counts on from the last, so a thousand `index` are quick."""

    def __init__(self, is_taken: Callable[[str], bool]) -> None:
        self._is_taken = is_taken
        self._last: dict[str, int] = {}

    def distinct(self, stem: str) -> str:
        candidate, number = stem, self._last.get(stem, 2)
        while self._is_taken(fold(candidate)):
            candidate, self._last[stem] = f"{stem}-{number}", number
            number += 1
        return candidate


@cache
def project_key(name: str) -> str:
    """Equal for two spellings of one project's name."""
    return slug(name) if name else ""
