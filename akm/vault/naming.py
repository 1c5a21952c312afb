"""File names that are readable, distinct, and safe on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from akm.text.decoding import fold
from akm.text.korean import romanise

_MAX_CHARACTERS = 60
_MAX_BYTES = 180
_RESERVED = {"con", "prn", "aux", "nul", "readme", "index", "log"}
_RESERVED_BEFORE_A_DIGIT = ("com", "lpt")


def slug(title: str, *, ascii_only: bool = False) -> str:
    """Makes a file name of a title: its first words, in lower case, with hyphens between."""
    text = unicodedata.normalize("NFKC", title[:500]).lower()
    text = text.replace("'", "").replace("’", "")
    text = text.replace("c++", "cpp").replace("c#", "c-sharp")
    if ascii_only:
        text = unicodedata.normalize("NFKD", romanise(text)).encode("ascii", "ignore").decode()
    words = "".join(map(_letter_or_blank, text)).split()
    name = "-".join(word for word in words if any(map(str.isalnum, word)))
    if len(name) > _MAX_CHARACTERS:
        name = name[: _MAX_CHARACTERS + 1].rsplit("-", 1)[0][:_MAX_CHARACTERS]
    name = name.encode()[:_MAX_BYTES].decode(errors="ignore")
    if not name:
        import hashlib  # slow to load, and hooks come this way

        return "note-" + hashlib.sha256(title.encode(errors="replace")).hexdigest()[:6]
    if _is_reserved(name):
        return f"{name}-note"
    return name


def safe_name(name: str, *, ascii_only: bool = False) -> str:
    """Keeps a name that is safe on every system and inside a link, and makes a slug of any other."""
    name = unicodedata.normalize("NFC", name)
    is_safe = re.fullmatch(r"\w[\w &(),'+.-]*(?<![ .])", name) and len(name.encode()) <= _MAX_BYTES
    is_reserved = _is_reserved(name.partition(".")[0].lower())
    if is_safe and not is_reserved and (name.isascii() or not ascii_only):
        return name
    return slug(name, ascii_only=ascii_only)


def _is_reserved(name: str) -> bool:
    """Tells whether Windows or a vault has its own use for a file of this name."""
    return name in _RESERVED or (name[:-1] in _RESERVED_BEFORE_A_DIGIT and name[-1].isdecimal())


@cache
def _letter_or_blank(character: str) -> str:
    """Keeps a letter, a digit or a combining mark, and turns all else into a blank."""
    if unicodedata.category(character)[0] in "LNM":
        return character
    return " "


class Namer:
    """Gives names that are not taken. It counts on from the last, so a thousand `index` are quick."""

    def __init__(self, is_taken: Callable[[str], bool]) -> None:
        self._is_taken = is_taken
        self._last: dict[str, int] = {}

    def distinct(self, stem: str) -> str:
        """Gives this name if it is free, and else the name with the next free number."""
        candidate = stem
        number = self._last.get(stem, 2)
        while self._is_taken(fold(candidate)):
            candidate = f"{stem}-{number}"
            self._last[stem] = number
            number += 1
        return candidate


@cache
def project_key(name: str) -> str:
    """Gives the key of a project, which is the same for two spellings of its name."""
    if not name:
        return ""
    return slug(name)
