"""Holding what a model says to what the user really typed."""

import re
import unicodedata

from akm.text.own_words import PASTED
from akm.text.remark import QUOTE_CHARACTERS
from akm.text.similarity import letters
from akm.text.terms import terms

_GAP = re.compile(r"\.{3,}|…")
_SENTENCE_END = re.compile(r"[.!?。](?=\s)|\n")
_FEWEST_BYTES = 8  # of letters, for a quote to back anything by itself
_LONGEST_QUOTE = 2000
# Of a text's terms, the share that its turn must have. Faithful wordings had 0.21 and more.
_LEAST_SHARE_TYPED = 0.15
# What an agent would act on as it stands: code in backticks, an option, a path or an address.
_EXACT = re.compile(
    r"(?a)`[^`\n]+`|(?<!\S)--?[A-Za-z][\w-]*|[!-~]*[/\\|~$@][!-~]*|[\w-]{2,}(?:\.[A-Za-z][\w-]+)+"
)
_QUOTED_PASSAGE = re.compile(r'"[^"]+"|“[^”]+”')


def span_of(quote: str, words: str) -> tuple[int, int] | None:
    """Finds a quote in the user's words, whatever its case and punctuation. `…` may leave words out."""
    text = _composed(words).replace(PASTED, " " * len(PASTED))
    spans = []
    end = 0
    for piece in _GAP.split(_composed(quote[:_LONGEST_QUOTE])):
        characters = re.findall(r"[^\W_]", piece)
        if not characters:
            continue
        found = re.compile(r"[\W_]*".join(characters), re.IGNORECASE).search(text, end)
        if found is None:
            return None
        spans.append(found.span())
        end = found.end()
    if not spans:
        return None
    return spans[0][0], end


def as_typed(quote: str, words: str) -> str:
    """Returns a quote as the user spelled it, with none of the words that it leaves out."""
    text = _composed(words)
    spans = filter(None, (span_of(piece, text) for piece in _GAP.split(quote)))
    return " … ".join(" ".join(text[start:end].split()) for start, end in spans)


def in_whole_sentences(quote: str, words: str) -> str:
    """Returns the user's whole sentences around a quote, so that none loses its "not"."""
    text = _composed(words)
    start, end = span_of(quote, text) or (0, 0)
    ends_before = [found.end() for found in _SENTENCE_END.finditer(text, 0, start)]
    next_end = _SENTENCE_END.search(text, end)
    sentences = text[max(ends_before, default=0) : next_end.end() if next_end else len(text)]
    if len(sentences) > QUOTE_CHARACTERS:
        return as_typed(quote, words)
    return " ".join(sentences.split())


def doubt_about_quote(quote: str, words: str) -> str | None:
    """Says why a quote that the user did type is still too little to file anything on."""
    if len(letters(quote).encode()) < _FEWEST_BYTES:
        return "you said too little to be sure of it"
    start, end = span_of(quote, words) or (0, 0)
    for passage in _QUOTED_PASSAGE.finditer(_composed(words)):
        if passage.start() < start and end < passage.end():
            return "you may have been quoting somebody else"
    return None


def doubt_about_text(text: str, turn: str, typed_nearby: str) -> str | None:
    """Says why a model's wording may be more than the user said.

    `turn` includes the agent's question. `typed_nearby` is all that the user typed in the same task.
    """
    own_terms = set(terms(text))
    if len(own_terms.intersection(terms(turn))) < _LEAST_SHARE_TYPED * len(own_terms):
        return "its wording is far from yours"
    typed = letters(typed_nearby)
    for exact in _EXACT.findall(text):
        if letters(exact) not in typed:
            return f"you did not type `{exact.strip('`.,')}` yourself"
    return None


def _composed(text: str) -> str:
    """Gives a text the one Unicode form in which quotes are compared."""
    return unicodedata.normalize("NFC", text)
