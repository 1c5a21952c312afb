"""Credentials that a label gives away: `**Password:** …`, `DB_PASS=…`, `토큰은 …`, a table's column."""

import re
from collections.abc import Iterator

from akm.secrets.after_label import labelled_keys, labelled_passwords, passwords_after_names
from akm.secrets.cards import CODE_WORDS, labelled_card_codes
from akm.secrets.codes import lock_codes, recovery_codes
from akm.secrets.columns import secrets_in_columns
from akm.secrets.label_words import LabelledText
from akm.secrets.markup import Reading, markup
from akm.secrets.values import Found

_BLANK_LINES = re.compile(r"\n\n+")
_MARKED_WORD = r"[*_=~%]*[A-Za-z-]+\.?[*_=~%]+"


def labelled_secrets(text: str) -> Iterator[Found]:
    """Finds the secrets that follow a label, whatever Markdown stands around either."""
    whole = LabelledText.of(text)
    # Most of a note has no label, and is spared the patterns.
    for first, last in _passages(whole):
        for start, end, kind in _in_passage(whole.part(first, last)):
            yield first + start, first + end, kind


def _passages(whole: LabelledText) -> list[tuple[int, int]]:
    """Finds the paragraphs that may hold a label, each with the next, which may hold its value."""
    lower = whole.lower
    passages: list[tuple[int, int]] = []
    paragraph_end = 0
    for place, _ in sorted(whole.places(whole.words)):
        if place < paragraph_end:
            continue
        start = max(0, lower.rfind("\n\n", 0, place))
        paragraph_end = _paragraph_end(lower, place)
        if passages and start <= passages[-1][1]:
            start, _ = passages.pop()
        passages.append((start, _paragraph_end(lower, paragraph_end)))
    return passages


def _paragraph_end(text: str, place: int) -> int:
    """Returns where the paragraph after the one that holds this place starts."""
    blank_lines = _BLANK_LINES.search(text, place)
    if blank_lines is None:
        return len(text)
    return blank_lines.end()


def _in_passage(passage: LabelledText) -> Iterator[Found]:
    """Searches a passage as written and again without markup, since a sign may be part of a password."""
    text = passage.text
    reading = Reading(text, markup(text))
    as_read: list[Found] = []
    if reading.text != text:
        # The labels are looked for again, because markup may have stood inside one.
        for start, end, kind in _after_labels(LabelledText.of(reading.text)):
            as_read.append((*reading.original(start, end), kind))
    starts = {start for start, _, _ in as_read}
    for start, end, kind in _after_labels(passage):
        # The last sign of `*required*` is markup, and does not make the word a password.
        is_marked_word = reading.hides(end - 1) and re.fullmatch(_MARKED_WORD, text[start:end])
        if not is_marked_word or not starts.isdisjoint(range(start, end)):
            yield start, end, kind
    yield from as_read


def _after_labels(passage: LabelledText) -> Iterator[Found]:
    """Runs the finder for each kind of label."""
    yield from labelled_passwords(passage)
    yield from labelled_keys(passage)
    yield from lock_codes(passage)
    yield from recovery_codes(passage)
    if not passage.words.isdisjoint(CODE_WORDS):  # spares most passages the pattern
        yield from labelled_card_codes(passage.lower)
    yield from passwords_after_names(passage)
    yield from secrets_in_columns(passage)
