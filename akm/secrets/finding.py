"""Runs every finder over a text, and joins what they report."""

import hashlib
import re
from contextvars import ContextVar
from dataclasses import dataclass, replace

from akm.config import Config
from akm.secrets.cards import card_numbers
from akm.secrets.context import chosen_near_access
from akm.secrets.formats import known_formats
from akm.secrets.labels import labelled_secrets
from akm.secrets.markup import Reading, escapes
from akm.secrets.values import PASSWORD, Found

# Text is masked at every depth, so a call sets its config here and does not pass it down.
allowing: ContextVar[Config | None] = ContextVar("allowing", default=None)

_FINGERPRINT_DIGITS = 12
_BLOCK_LINK = r"\w#\^[0-9a-z]{6}[\]\"'.]{0,2}\Z"  # Obsidian's ids look random too
_LONGEST_LINK = 200


@dataclass(frozen=True)
class Secret:
    """Where a secret stands in a text. The user can allow it by its `fingerprint`."""

    kind: str
    start: int
    end: int
    fingerprint: str


def find_secrets(text: str) -> list[Secret]:
    """Finds the secrets in a text, in order. Those that overlap count as one."""
    secrets: list[Secret] = []
    # Of two finds in one place, the first says best what it is.
    for start, end, kind in sorted(_candidates(text), key=lambda found: found[0]):
        if not secrets or start >= secrets[-1].end:
            secrets.append(Secret(kind, start, end, _fingerprint(text[start:end])))
        elif end > secrets[-1].end:
            secrets[-1] = replace(secrets[-1], end=end)
    config = allowing.get()
    if config is None:
        return secrets
    return [secret for secret in secrets if secret.fingerprint not in config.allow_secrets]


def _fingerprint(value: str) -> str:
    """Gives a short hash that identifies a secret without spelling it out."""
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:_FINGERPRINT_DIGITS]


def _candidates(text: str) -> list[Found]:
    """Runs the finders on the text as it reads: without colour codes, escapes and unusual blanks."""
    if not text.isascii():  # most notes are, and have no blanks to replace
        text = text.replace("\xa0", " ").replace("\u3000", " ")
    reading = Reading(text, escapes(text))
    plain = reading.text
    candidates = []
    for finder in (known_formats, card_numbers, labelled_secrets, chosen_near_access):
        for start, end, kind in finder(plain):
            if kind != PASSWORD or not _ends_block_link(plain, start, end):
                candidates.append((*reading.original(start, end), kind))
    return candidates


def _ends_block_link(text: str, start: int, end: int) -> bool:
    """Tells whether a value is the end of a link to an item, as in `[[passwords#^a1b2c3]]`."""
    return re.search(_BLOCK_LINK, text[max(0, start - _LONGEST_LINK) : end]) is not None
