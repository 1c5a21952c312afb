"""Which memos a prompt needs, if any. One gate serves a vault of any size.

A term is evidence by how surprising it is, in this vault and in everyday language. The second
keeps a small vault, where every word is rare, from answering every prompt. The constants were
fitted on the tuning halves of the recall benchmark.
"""

import math
from collections import Counter
from pathlib import Path

from akm.text.terms import joined_terms
from akm.vault.cache.memos import Memo, Memos, Terms

COMMON_TERMS = Path(__file__).with_name("common_terms.tsv")  # in how many texts of a thousand

_GATE = 5.0
_NEAR_THE_BEST = 0.7
_UNCUED = 1.14  # a memo with no cue has less to be matched by
_CALLING = (
    2  # words: a prompt this short that is half a cue, as "ship it" is, needs no more evidence
)
_CANDIDATES = 25
_POSTINGS = 3000  # candidates come from the rarest terms, so a query's cost does not grow
_VAULT_SHARE = 0.37
_ENDS = 1000  # of a long prompt: people ask before and after what they paste


def ranked(memos: Memos, prompt: str) -> list[tuple[Memo, float]]:
    """Best first, and empty unless the best passes the gate."""
    shares = _terms_in(prompt)
    frequencies = memos.frequencies(shares)
    if not frequencies:
        return []
    total, common = memos.count(), _everyday(shares)
    weights = {
        t: share * _surprise(frequencies.get(t, 0), total, common.get(t, 0))
        for t, share in shares.items()
    }
    # A long prompt, or a large vault, shares more terms with some memo by chance.
    scale = (34 / (14 + sum(weights.values()))) ** 0.2 / (
        math.log(total + 50) / math.log(370)
    ) ** 0.6
    scored = [
        (memo, round(scale * (1.1 if memo.project else 1) * _evidence(terms, weights, shares), 3))
        for memo, terms in memos.candidates(_rarest(frequencies), _CANDIDATES)
    ]
    scored.sort(key=lambda each: (-each[1], each[0].path, each[0].line))
    best = scored[0][1] if scored else 0
    return [each for each in scored if best >= _GATE and each[1] >= _NEAR_THE_BEST * best]


def _terms_in(prompt: str) -> dict[str, float]:
    """A word that gives several terms, as a Korean one does, counts little more than any other."""
    text = prompt if len(prompt) <= 2 * _ENDS else f"{prompt[:_ENDS]} {prompt[-_ENDS:]}"
    shares: dict[str, float] = {}
    for word in text.split():
        terms = joined_terms(word).split()
        for term in terms:
            shares.setdefault(term, (1 if term.isascii() else 0.85) / len(terms) ** 0.8)
    return shares


def _everyday(terms: dict[str, float]) -> dict[str, float]:
    table = "\n" + COMMON_TERMS.read_text(encoding="utf-8")
    places = ((term, table.find(f"\n{term}\t")) for term in terms)
    return {
        t: int(table[place + 1 : place + 99].split()[1]) / 1000 for t, place in places if place >= 0
    }


def _surprise(frequency: int, total: int, everyday: float) -> float:
    chance = _VAULT_SHARE * frequency / (total + 65) + (1 - _VAULT_SHARE) * everyday + 0.0012
    return max(0.0, -math.log(chance) - 1.1)


def _rarest(frequencies: dict[str, int]) -> list[str]:
    chosen, postings = list[str](), 0
    for term in sorted(frequencies, key=lambda term: (frequencies[term], term)):
        if (postings := postings + frequencies[term]) > _POSTINGS and chosen:
            break
        chosen.append(term)
    return chosen


def _evidence(terms: Terms, weights: dict[str, float], shares: dict[str, float]) -> float:
    """A term counts almost fully in the cue, by half in the title, and in a long body by repeating."""
    cue, head, body = set(terms.cue.split()), set(terms.head.split()), Counter(terms.body.split())
    damping = 0.33 * (1 + body.total() / 77)

    def presence(term: str) -> float:
        in_body = 0.9 * body[term] / (body[term] + damping)
        return 1 - (1 - 0.98 * (term in cue)) * (1 - 0.53 * (term in head)) * (1 - in_body)

    evidence = sum(weight * presence(term) for term, weight in weights.items())
    in_cue = sum(shares[term] for term in cue & shares.keys())
    is_called = sum(shares.values()) <= min(2 * in_cue, _CALLING)
    return evidence * (2 if is_called else 1 if cue else _UNCUED)
