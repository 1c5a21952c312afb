"""Whether two instructions disagree, or say the same, in English or Korean.

An instruction is read as clauses. A clause has a subject (its terms, less filler), a polarity, and
perhaps a number or a value of some choice. Two clauses are compared only where their subjects
match: exactly for a sure verdict, nearly for one that a person must judge.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from akm.text import gist, glossary
from akm.text.decoding import fold
from akm.text.korean import is_hangul
from akm.text.terms import terms

_CLAUSE_END = re.compile(
    r"[.!?;](?:\s+|$)|\s[—–-]\s|, |\brather than\b|\binstead of\b|(?<=말고) |\b(?=unless\b)"
)
_LEADS_IN = re.compile(
    r"(?:when|if|for|in|on|to|before|after|while)\b|.*(?:면|때|경우|에서|는|은)$"
)
_DESCRIBES = re.compile(r"(?:'re|'m| is| are) not (?!allowed|permitted|to )")
_NOT_WITHOUT = r"\b(?:never|not|don't)\b.*\b(?:without|unless|until)\b|없이.*(?:않|말|마|금지)"
_FIRST = r"^(?!.*\b(?:never|not|don't|no need)\b).*(?:\b(?:before|first)\b|전에|먼저)"
_TURNS = (
    r"\bafter\b|[ 한은]후에?\b|뒤에",
    r"\boff\b|\bdisable|끈다|끄고|꺼 ?둔",
    r"\b(?:under|below|less|fewer)\b|이하|미만",
)
_BY_FORMAT = ("indentation", "quotes", "case")
_NUMBER = re.compile(r"(?<![a-z\d.-])\d+(?:[.:,]\d+)*")


@dataclass(frozen=True)
class Verdict:
    reason: str
    sure: bool


@dataclass(frozen=True)
class _Clause:
    subject: frozenset[str]
    negated: bool
    conditional: bool
    numbers: frozenset[str]
    values: tuple[tuple[str, str], ...]  # choice and value


def disagreement(first: str, second: str) -> Verdict | None:
    """Says how two instructions contradict each other and whether that is sure, or gives None."""
    a, b = _prepared(first), _prepared(second)
    if any(
        re.search(_NOT_WITHOUT, one) and re.search(_FIRST, other) for one, other in ((a, b), (b, a))
    ):
        return None  # "never push without testing" is "test before you push"
    if _languages(first) != _languages(second):
        return None  # a rule for one language leaves those for others, and for all, as they are
    verdicts = (v for a in _clauses(first) for b in _clauses(second) if (v := _disagree(a, b)))
    best = max(verdicts, key=lambda verdict: verdict.sure, default=None)
    if best and best.sure:  # clauses may clash in statements that are about different things
        mine, theirs = _clause(a).subject, _clause(b).subject
        return Verdict(best.reason, sure=mine <= theirs or theirs <= mine)
    return best


def repetition(first: str, second: str) -> Verdict | None:
    """Says whether two instructions are the same or nearly so, or gives None if they differ."""
    a, b = _clause(_prepared(first)), _clause(_prepared(second))
    if (a.negated, a.numbers, a.values) != (b.negated, b.numbers, b.values) or _turns(
        first
    ) != _turns(second):
        return None
    shared, odd = len(a.subject & b.subject) + 2 * len(a.values), len(a.subject ^ b.subject)
    if (_prepared(first) == _prepared(second) and shared) or (not odd and shared >= 2):
        return Verdict("the same instruction", sure=True)
    nearly = (
        (shared >= 2 and odd <= 2 and (a.subject <= b.subject or b.subject <= a.subject))
        or shared >= 2 * odd > 0
        or (shared >= 3 and odd <= 2)
    )
    return (
        Verdict("nearly the same instruction", sure=False)
        if nearly or (shared and not odd)
        else None
    )


def handles(text: str) -> set[str]:
    """Gives the subject terms and the choices of an instruction, by which to find its rivals.

    Two instructions with none of these in common are not worth comparing.
    """
    return {key for clause in _clauses(text) for key in (*clause.subject, *dict(clause.values))}


def _languages(text: str) -> set[str]:
    """Names the programming languages and file formats that a rule of style is for."""
    named = {
        name for name, spellings in glossary.FORMATS.items() if re.search(spellings, text[:600])
    }
    return (
        named
        if any(choice in _BY_FORMAT for clause in _clauses(text) for choice, _ in clause.values)
        else set()
    )


def _turns(text: str) -> tuple[set[int], list[str]]:
    """Finds the small words that turn a sentence round, and what it ranks above what."""
    prepared = _prepared(text)
    ranking = re.search(
        r"(\S+) (?:over|above|than|instead of) (\S+)|(\S+)(?:보다| 대신) (\S+)", prepared
    )
    turns = {number for number, pattern in enumerate(_TURNS) if re.search(pattern, prepared)}
    return turns, _stems(" ".join(filter(None, ranking.groups()))) if ranking else []


def _disagree(a: _Clause, b: _Clause) -> Verdict | None:
    """Says how two clauses on one subject clash in a choice, a number or a negation, if they do."""
    only_a, only_b, shared = a.subject - b.subject, b.subject - a.subject, a.subject & b.subject
    odd = len(only_a) + len(only_b)
    scoped = bool(only_a and only_b) or (only_a and a.conditional) or (only_b and b.conditional)
    close = (
        (odd <= 3 and not (only_a and only_b))
        or len(shared) >= odd
        or (len(shared) >= 2 and odd <= 4)
    )
    sure = not odd or (odd == 1 and not scoped and len(shared) >= 2)
    mine, theirs = dict(a.values), dict(b.values)
    for choice in sorted(mine.keys() & theirs.keys()):
        differ = mine[choice] != theirs[choice]
        if (close or odd <= 2) and (
            (differ and not a.negated and not b.negated) or (not differ and a.negated != b.negated)
        ):
            reason = (
                f"{mine[choice]} against {theirs[choice]}"
                if differ
                else f"for and against {mine[choice]}"
            )
            return Verdict(reason, sure)
    if (not shared and not (mine.keys() & theirs.keys())) or not close:
        return None
    if a.numbers and b.numbers and not a.numbers & b.numbers and a.negated == b.negated:
        return Verdict(f"{min(a.numbers)} against {min(b.numbers)}", not odd)
    forbidden, asked = (a, b) if a.negated else (b, a)
    same_matter = len(shared) >= 2 or (odd <= 3 and forbidden.subject <= asked.subject)
    if a.negated != b.negated and shared and a.values == b.values and same_matter:
        return Verdict("one asks for what the other forbids", not odd)
    return None


@lru_cache(maxsize=20_000)
def _clauses(text: str) -> list[_Clause]:
    """Splits an instruction into parsed clauses, leaving out those that only describe."""
    joined: list[str] = []
    prepared = re.sub(r"\b(rather than|instead of)\b", r"\1 not", _prepared(text))
    prepared = re.sub(r"(?<!지)(?<!지 )말고 ", " not 말고 ", prepared)
    for piece in filter(str.strip, _CLAUSE_END.split(prepared)):
        if joined and _LEADS_IN.match(joined[-1].strip()) and "|" not in joined[-1]:
            joined[-1] += f" | {piece}"
        elif not piece.startswith("unless"):
            joined.append(piece)
    return [_clause(piece) for piece in joined if not _DESCRIBES.search(piece)]


def _prepared(text: str) -> str:
    """Gives the start of a text ready to compare: plain, in folded case, with no final stop."""
    return fold(gist.plain(text[:600])).replace("’", "'").rstrip(".")


@lru_cache(maxsize=20_000)
def _clause(text: str) -> _Clause:
    """Parses a clause into its subject terms, negation, condition, numbers and chosen values."""
    conditional = re.search(glossary.CONDITION, text) is not None
    negations = _pattern(glossary.NEGATION).findall(text)
    if len(negations) > 1:  # "never push without asking" is still against pushing
        negations = [word for word in negations if word not in ("without", "없이")]
    for word, spellings in glossary.SYNONYMS.items():
        text = _pattern(spellings, with_tail=True).sub(f" {word} ", text)
    text = re.sub(
        rf"\b({'|'.join(glossary.NUMBERS)})\b",
        lambda m: str(glossary.NUMBERS.index(m[1]) + 1),
        text,
    )
    values = []
    for choice, (subject, options) in _choices().items():
        found = [value for value, spellings in options.items() if _pattern(spellings).search(text)]
        values += ([(choice, found[0])] if len(found) == 1 else []) if found else []
        for spellings in (*options.values(), subject) if found else ():
            text = _pattern(spellings, with_tail=True).sub(" ", text)
    numbers = frozenset(_NUMBER.findall(text))
    text = _NUMBER.sub(" ", _pattern(glossary.NEGATION).sub(" ", text))
    subject_terms = frozenset(_stems(text)) - _filler()
    return _Clause(subject_terms, len(negations) % 2 == 1, conditional, numbers, tuple(values))


def _stems(text: str) -> list[str]:
    """Gives one term for each word of a text.

    A Korean term ends at the second syllable's consonant, since endings alter its vowel.
    """
    firsts = (
        found[0] for word in re.findall(r"[가-힣]+|[^\s가-힣]+", text) if (found := terms(word))
    )
    return [
        t[0] + unicodedata.normalize("NFD", t[1:])[:1] if is_hangul(t[0]) else t for t in firsts
    ]


@cache
def _pattern(spellings: str, *, with_tail: bool = False) -> re.Pattern[str]:
    """Compiles a pattern for these spellings, which matches English only as whole words.

    `with_tail` takes in the Korean particle or ending that follows.
    """
    return re.compile(
        rf"(?:(?<![a-z])|(?=[가-힣]))(?:{spellings})(?:(?![a-z])|(?<=[가-힣 ]))"
        + ("[가-힣]*" if with_tail else "")
    )


@cache
def _choices() -> dict[str, tuple[str, dict[str, str]]]:
    """Maps each choice, as among rival tools, to patterns for its subject and for its options."""
    rivals = {
        tools: (subject, {tool: tool for tool in tools.split()})
        for subject, groups in glossary.RIVALS.items()
        for tools in groups
    }
    return rivals | glossary.CHOICES


@cache
def _filler() -> frozenset[str]:
    """Gives the stems of the words that say nothing about an instruction's subject."""
    return frozenset(_stems(glossary.FILLER))
