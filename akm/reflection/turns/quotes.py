"""Holding what a model says to what the user really typed."""

import re
import unicodedata

from akm.text.remark import QUOTE_CHARACTERS

_GAP = re.compile(r"\.{3,}|…")
_SENTENCE_END = re.compile(r"[.!?。](?=\s)|\n")
_FEWEST_BYTES = 8  # of letters, for a quote to back anything by itself
_LONGEST_QUOTE = 2000
# What an agent would act on as it stands: an address, or a command or name in backticks.
_EXACT = re.compile(r"`([^`\n]+)`|(https?://[^\s)>`]*\w|[\w.+-]+@[\w-]+\.[\w.-]*\w)")
_QUOTED_PASSAGE = re.compile(r'"[^"]{40,}"|“[^”]{40,}”')


def span_of(quote: str, words: str) -> tuple[int, int] | None:
    """Finds a quote in the user's words, whatever its case and punctuation. `…` may leave words out."""
    text = unicodedata.normalize("NFC", words)
    spans = []
    end = 0
    for piece in _GAP.split(unicodedata.normalize("NFC", quote[:_LONGEST_QUOTE])):
        letters = re.findall(r"[^\W_]", piece)
        if not letters:
            continue
        found = re.compile(r"[\W_]*".join(letters), re.IGNORECASE).search(text, end)
        if found is None:
            return None
        spans.append(found.span())
        end = found.end()
    if not spans:
        return None
    return spans[0][0], end


def as_typed(quote: str, words: str) -> str:
    """Returns the user's own whole sentences around a quote, so that none loses its "not"."""
    text = unicodedata.normalize("NFC", words)
    start, end = span_of(quote, text) or (0, 0)
    ends_before = [found.end() for found in _SENTENCE_END.finditer(text, 0, start)]
    next_end = _SENTENCE_END.search(text, end)
    sentences = text[max(ends_before, default=0) : next_end.end() if next_end else len(text)]
    if len(sentences) > QUOTE_CHARACTERS:
        sentences = text[start:end]
    return " ".join(sentences.split())


def doubt_about(text: str, quote: str, words: str) -> str | None:
    """Says why a quote that the user did type is still too little to file a text on."""
    words = unicodedata.normalize("NFC", words)
    start, end = span_of(quote, words) or (0, 0)
    if len("".join(filter(str.isalnum, quote)).encode()) < _FEWEST_BYTES:
        return "you said too little to be sure of it"
    for passage in _QUOTED_PASSAGE.finditer(words):
        if passage.start() < start and end < passage.end():
            return "you may have been quoting somebody else"
    for found in _EXACT.finditer(text):
        exact = found[1] or found[2]
        if span_of(exact, words) is None:
            return f"you did not type `{exact}` yourself"
    return None
