"""`akm search`: BM25 over whole notes, then the best passage of each leader adds its own score."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from akm.errors import AkmError
from akm.text import gist
from akm.text.remark import without_remarks
from akm.text.secrets import mask
from akm.text.terms import terms
from akm.vault.cache.database import fresh
from akm.vault.cache.fulltext import FULLTEXT, Filter, best_matches, rarity
from akm.vault.context import personal_paths
from akm.vault.layers import LAYERS
from akm.vault.listing import scan_all
from akm.vault.vault import Vault

_QUERY_TERMS = 64
_PASSAGES = 2000  # of one note
_PASSAGE_TERMS = 50
_PASSAGE_WEIGHT = 0.7
_K1 = 1.2
_SNIPPET = 200


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    description: str
    snippet: str
    score: float


def search(
    vault: Vault,
    query: str,
    *,
    layer: str | None = None,
    tag: str | None = None,
    project: str | None = None,
    limit: int = 10,
    everything: bool = False,
    shared: bool = False,
) -> list[Hit]:
    """`everything` takes in archived and superseded notes."""
    only = Filter(
        layer and layer_named(layer),
        tag,
        project,
        everything,
        personal_paths(vault) if shared else (),
    )
    [cache] = fresh(vault, scan_all(vault.root), FULLTEXT)
    weights = rarity(cache, list(dict.fromkeys(terms(query)))[:_QUERY_TERMS])
    scored = []
    for match in best_matches(cache, sorted(weights), limit + 20, only):
        score, offset = _best_passage(match.lines, weights)
        scored.append((round(match.score + _PASSAGE_WEIGHT * score, 4), offset, match))
    hits = []
    for score, offset, match in sorted(scored, key=lambda s: (-s[0], s[2].path))[:limit]:
        line = match.body_line + offset
        lines = mask(vault.read_listed(match.path).text).split("\n")
        snippet = _snippet(without_remarks(" ".join(lines[line - 1 : line + 2])), weights)
        hits.append(Hit(match.path, line, mask(match.description), snippet, score))
    return hits


def _best_passage(lines: list[str], weights: dict[str, float]) -> tuple[float, int]:
    """The score of the best run of lines, and the offset of its best line."""
    split = [line.split() for line in lines]
    found = {
        i: hits for i, words in enumerate(split) if (hits := [w for w in words if w in weights])
    }
    best = 0.0, next((i for i, words in enumerate(split) if words), 0)
    for start in islice(found, _PASSAGES):
        end, size = start, 0
        while end < min(len(split), start + _PASSAGE_TERMS) and size < _PASSAGE_TERMS:
            size, end = size + len(split[end]), end + 1
        inside = [i for i in range(start, end) if i in found]
        counts = Counter(term for i in inside for term in found[i])
        damping = _K1 * (0.25 + 0.75 * max(1, size / _PASSAGE_TERMS))
        score = sum(weights[t] * n * (_K1 + 1) / (n + damping) for t, n in counts.items())
        if score > best[0]:
            best = score, max(inside, key=lambda i: sum(weights[t] for t in set(found[i])))
    return best


def _snippet(text: str, weights: dict[str, float]) -> str:
    """The stretch that starts a few words before the first match."""
    words = text.split()
    first = next(
        (i for i, word in enumerate(words) if not weights.keys().isdisjoint(terms(word))), 0
    )
    start = first - 6 if first > 12 else 0
    return ("…" if start else "") + gist.shorten(
        " ".join(words[start : start + _SNIPPET]), _SNIPPET
    )


def layer_named(given: str) -> str:
    names = {"inbox": "inbox", "memory": "operational-memory"}
    names |= {key: layer.name for layer in LAYERS.values() for key in (layer.name, layer.folder)}
    if (name := names.get(given.lower().rstrip("/"))) is None:
        raise AkmError(
            "layer-unknown", f"`{given}` is not a layer. Choose from {', '.join(LAYERS)}."
        )
    return name
