"""Finding credentials in text, and masking them. Nothing here ever returns a secret's value.

A value that the user lists in `allow_secrets` is no secret, here and so everywhere.
"""

import hashlib
import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from akm.config import Config, config_file, tilde
from akm.errors import RefusedError
from akm.secrets.cards import card_numbers
from akm.secrets.context import chosen_near_access, drawn_near_key
from akm.secrets.formats import OTHERS, TOKENS, Format
from akm.secrets.labels import labelled_secrets
from akm.secrets.markup import Reading, escapes
from akm.secrets.values import MIXED_RUN, Found, is_key, is_password

MASK = "[secret]"
# Text is masked at every depth, so a call sets its config here and does not pass it down.
allowing: ContextVar[Config | None] = ContextVar("allowing", default=None)

# Not inside a word, though an escape code or a written `\n` may end in a letter.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=[\d\[]m))"
_BLOCK_LINK = r"\w#\^[0-9a-z]{6}[\]\"'.]{0,2}\Z"  # Obsidian's ids look random too


@dataclass(frozen=True)
class Secret:
    kind: str
    start: int
    end: int
    fingerprint: str


def find_secrets(text: str) -> list[Secret]:
    """In the order of the text."""
    found: list[Secret] = []
    # Of two finds in one place, the first says best what it is.
    for start, end, kind in sorted(_candidates(text), key=lambda found: found[0]):
        if not found or start >= found[-1].end:
            digest = hashlib.sha256(text[start:end].encode(errors="replace")).hexdigest()
            found.append(Secret(kind, start, end, digest[:12]))
        elif end > found[-1].end:
            last = found.pop()
            found.append(Secret(last.kind, last.start, end, last.fingerprint))
    allowed = config.allow_secrets if found and (config := allowing.get()) else ()
    return [secret for secret in found if secret.fingerprint not in allowed]


def mask(text: str, secrets: list[Secret] | None = None) -> str:
    """The text with each secret replaced. Line numbers stay as they are."""
    pieces, done = [], 0
    for secret in find_secrets(text) if secrets is None else secrets:
        line_ends = "\n" * text.count("\n", secret.start, secret.end)
        pieces += [text[done : secret.start], MASK, line_ends]
        done = secret.end
    return "".join([*pieces, text[done:]])


def refuse_secrets(name: str, *texts: str | None) -> None:
    text = "\n".join(filter(None, texts))
    for secret in find_secrets(text):
        raise refusal(name, text, secret)


def refusal(name: str, text: str, secret: Secret) -> RefusedError:
    line = text.count("\n", 0, secret.start) + 1
    return RefusedError(
        "secret",
        f"Line {line} of {mask(name)} holds {secret.kind}; nothing was saved. "
        "Write where the secret is kept, not its value. If it is not a secret, the user can "
        f'add "{secret.fingerprint}" to allow_secrets in {tilde(config_file())}.',
    )


def _candidates(text: str) -> list[Found]:
    """The text is searched as it reads: without colour codes, escapes and unusual blanks."""
    text = text if text.isascii() else text.replace("\xa0", " ").replace("\u3000", " ")
    reading = Reading(text, escapes(text))
    plain = reading.text
    found = [
        *_known_formats(plain),
        *card_numbers(plain),
        *labelled_secrets(plain),
        *chosen_near_access(plain),
    ]
    return [
        (*reading.original(a, b), kind)
        for a, b, kind in found
        if kind != "a password" or not re.search(_BLOCK_LINK, plain[max(0, a - 200) : b])
    ]


def _known_formats(text: str) -> Iterator[Found]:
    end = 0
    while run := MIXED_RUN.search(text, end):
        start, end = _line_around(text, run.start(), end)
        line = text[start:end]
        for form in TOKENS:
            if any(map(line.__contains__, form.hints)):
                yield from _matches(form, text, start, end)
        yield from drawn_near_key(text, start, end)
    for form in OTHERS:
        for hint in form.hints:
            end = 0
            while (place := text.find(hint, end)) >= 0:
                start, end = _line_around(text, place, end)
                end = len(text) if form.kind == "a private key" else end
                yield from _matches(form, text, start, end)


def _line_around(text: str, place: int, earliest: int) -> tuple[int, int]:
    return text.rfind("\n", earliest, place) + 1, text.find("\n", place) % (len(text) + 1)


def _matches(form: Format, text: str, start: int, end: int) -> Iterator[Found]:
    for match in re.compile(_START + form.pattern, re.ASCII).finditer(text, start, end):
        group = match.lastgroup or 0
        if group == "password":
            is_real = is_password(match[group], certain=True)
        else:
            is_real = form.kind == "a private key" or is_key(match[group])
        if is_real:
            yield *match.span(group), form.kind
