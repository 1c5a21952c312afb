"""Which memo knows the error in a program's output, if any.

A lesson was written for another instance of the error, with other names and paths. What stays the
same is the wording of one line. So the lines are compared one by one, and words in a row count most.
The constants were fitted on the tuning half of the benchmark's errors.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from akm.recall.ranking import phrases_of, rarest, surprises_of
from akm.text.one_line import without_colours
from akm.text.terms import terms
from akm.vault.cache.memos import Memo, Memos, Terms

_GATE = 8.5
_CANDIDATES = 25

# These are in characters.
_OUTPUT_END = 3000  # at each end: a compiler starts with its error, and a test run ends with it
_LONGEST_COMMAND = 300

# What a word of a failure's note counts for, beside one that it quotes with its neighbour.
_ALONE = 0.7
_ELSEWHERE = 0.3  # in the command, or in another line
_IN_A_PHRASE = 0.4  # in addition, where the output has all of a phrase of the cue
_COVERAGE_EXPONENT = 0.5
_OTHER_NOTE = 0.9
_WHOLE_MESSAGE = 6  # is added, since a message such as "database is locked" has only common words
_SHORTEST_MESSAGE = 3  # words

# A stack's frames, and the reasons that the system gives for any file or command, fit too many errors.
_FRAMES = r'(?m)^\s+File ".*(?:\n {4}.*)?|^\s+at .*'
_STOCK_REASONS = r"no such file or directory|permission denied|command not found"
# What differs from one instance to the next: a quoted name, a path, or a place in a file.
_NAMES = r"""(?<!\w)[`'"‘][^`'"’]{0,200}[`'"’]|(?<!\S)\S*(?:[/\\]|:\d)\S*"""


class _Line(NamedTuple):
    """The terms of one line of output. `wording` has those that are no name or path."""

    terms: list[str]
    wording: set[str]
    message: str  # what follows its last colon, if that is long enough to be quoted


def knowing(memos: Memos, command: str, output: str) -> list[tuple[Memo, float]]:
    """Lists the one memo that best knows the error in this output, or none."""
    lines = _lines_of(output)
    said = {term for line in lines for term in line.terms}
    said.update(_terms_of(command[:_LONGEST_COMMAND]))
    frequencies = memos.frequencies(said)
    if not frequencies:
        return []
    weights = surprises_of(said, frequencies, memos.count())
    scored = [
        (memo, round(_evidence(memo, its_terms, lines, weights), 3))
        for memo, its_terms in memos.candidates(rarest(frequencies), _CANDIDATES)
    ]
    scored.sort(key=lambda each: (-each[1], each[0].path, each[0].line))
    return [(memo, score) for memo, score in scored[:1] if score >= _GATE]


def _lines_of(output: str) -> list[_Line]:
    """Reads the lines of an output that may say what went wrong."""
    if len(output) > 2 * _OUTPUT_END:
        output = f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"
    output = re.sub(_FRAMES, "", without_colours(output)).lower()
    output = re.sub(_STOCK_REASONS, "", output)
    lines = []
    for text in dict.fromkeys(output.splitlines()):
        own = _terms_of(text)
        wording = _terms_of(re.sub(_NAMES, " ", text))
        message = text.rpartition(": ")[2].strip(" .")
        if ": " not in text or len(message.split()) < _SHORTEST_MESSAGE:
            message = ""
        lines.append(_Line(own, set(wording).intersection(own), message))
    return lines


def _terms_of(text: str) -> list[str]:
    """Gives a text's terms without its numbers. A name such as `TypeError` stays one term."""
    return [term for term in terms(text.lower()) if not term[0].isdigit()]


def _evidence(memo: Memo, its: Terms, lines: list[_Line], weights: dict[str, float]) -> float:
    """Scores a memo by the line that it knows best. A failure may paraphrase, and any other must quote."""
    sequence = [term for term in " ".join(its).split() if not term[0].isdigit()]
    shared = weights.keys() & sequence
    pairs = set(pairwise(sequence))
    words = f"{memo.text} {memo.cue}".lower()

    def weight_of(some: set[str]) -> float:
        return sum(weights[term] for term in some)

    best = 0.0
    for line in lines:
        known = shared.intersection(line.terms)
        if not weight_of(known):
            continue
        quoted = {term for pair in pairs.intersection(pairwise(line.terms)) for term in pair}
        coverage = (weight_of(known) / weight_of(known | line.wording)) ** _COVERAGE_EXPONENT
        if memo.kind == "failure":
            score = coverage * (weight_of(quoted) + _ALONE * weight_of(known - quoted))
            score += _ELSEWHERE * weight_of(shared - known)
        else:
            score = coverage * weight_of(quoted) * _OTHER_NOTE
        if line.message and line.message in words:
            score += _WHOLE_MESSAGE
        best = max(best, score)
    if memo.kind != "failure" or not best:
        return best
    phrases = [set(_terms_of(phrase)) for phrase in phrases_of(memo)]
    found = [weight_of(phrase) for phrase in phrases if len(phrase) > 1 and phrase <= shared]
    return best + _IN_A_PHRASE * max(found, default=0)
