"""Finds the passage of a note that best answers a query, and cuts a snippet from it."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from akm.text import gist
from akm.text.terms import terms

_MOST_PASSAGES = 2000  # that are scored in one note
_PASSAGE_TERMS = 50
# The constants of BM25: how soon a repeated term stops counting, and how much length counts.
_K1 = 1.2
_B = 0.75
_SNIPPET_CHARACTERS = 200
_WORDS_WORTH_SKIPPING = 12  # a snippet whose first match comes sooner starts at the beginning
_WORDS_BEFORE_MATCH = 6


class Passage(NamedTuple):
    """The score of a run of lines, and the offset of the best line in it."""

    score: float
    offset: int


def best_passage(lines: list[str], weights: dict[str, float]) -> Passage:
    """Finds the run of lines that has most of the weighted terms. `lines` holds terms, not text.

    Where no line has one, it gives the first line that is not empty.
    """
    terms_by_line = [line.split() for line in lines]
    matches: dict[int, list[str]] = {}
    for offset, line_terms in enumerate(terms_by_line):
        matching = [term for term in line_terms if term in weights]
        if matching:
            matches[offset] = matching

    def weight_of_line(offset: int) -> float:
        return sum(weights[term] for term in set(matches[offset]))

    filled = (offset for offset, line_terms in enumerate(terms_by_line) if line_terms)
    best = Passage(0.0, next(filled, 0))
    for start in islice(matches, _MOST_PASSAGES):
        end, size = _passage_from(terms_by_line, start)
        inside = [offset for offset in range(start, end) if offset in matches]
        counts = Counter(term for offset in inside for term in matches[offset])
        score = _bm25(counts, size, weights)
        if score > best.score:
            best = Passage(score, max(inside, key=weight_of_line))
    return best


def snippet_of(text: str, weights: dict[str, float]) -> str:
    """Cuts out the stretch of a text that starts a few words before the first match."""
    words = text.split()
    matching = (place for place, word in enumerate(words) if weights.keys() & terms(word))
    first = next(matching, 0)
    opening = ""
    if first > _WORDS_WORTH_SKIPPING:
        words = words[first - _WORDS_BEFORE_MATCH :]
        opening = "…"
    return opening + gist.shorten(" ".join(words[:_SNIPPET_CHARACTERS]), _SNIPPET_CHARACTERS)


def _passage_from(terms_by_line: list[list[str]], start: int) -> tuple[int, int]:
    """Returns where the passage that starts at this line ends, and how many terms it has."""
    end = start
    size = 0
    latest_end = min(len(terms_by_line), start + _PASSAGE_TERMS)
    while end < latest_end and size < _PASSAGE_TERMS:
        size += len(terms_by_line[end])
        end += 1
    return end, size


def _bm25(counts: Counter[str], size: int, weights: dict[str, float]) -> float:
    """Scores a passage of `size` terms, in which the query's terms occur as often as `counts` says."""
    damping = _K1 * (1 - _B + _B * max(1, size / _PASSAGE_TERMS))
    score = 0.0
    for term, count in counts.items():
        score += weights[term] * count * (_K1 + 1) / (count + damping)
    return score
