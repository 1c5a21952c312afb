"""`akm search`: BM25 over whole notes, then the best passage of each leader adds its own score."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from akm.errors import AkmError
from akm.search.heard import without_unheard
from akm.secrets import mask
from akm.text import gist
from akm.text.remark import without_remarks
from akm.text.terms import terms
from akm.vault.audience import Origin
from akm.vault.cache.database import fresh
from akm.vault.cache.fulltext import FULLTEXT, Filter, Match, best_matches, rarity
from akm.vault.catalog import Catalog
from akm.vault.layers import LAYERS
from akm.vault.listing import scan_all
from akm.vault.standing import place_of, standing_of
from akm.vault.vault import Vault

_QUERY_TERMS = 64
_PASSAGES = 2000  # of one note
_PASSAGE_TERMS = 50
_PASSAGE_WEIGHT = 0.7
_K1 = 1.2
_SNIPPET = 200
_LINES_AFTER = 2


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    description: str
    snippet: str
    score: float
    origin: Origin


def search(
    vault: Vault,
    query: str,
    *,
    layer: str | None = None,
    tag: str | None = None,
    project: str | None = None,
    limit: int = 10,
    everything: bool = False,
) -> list[Hit]:
    """Finds notes that the vault's listener may hear. `everything` takes in retired notes."""
    only = Filter(layer and layer_named(layer), tag, project, everything)
    [cache] = fresh(vault, scan_all(vault.root), FULLTEXT)
    weights = rarity(cache, list(dict.fromkeys(terms(query)))[:_QUERY_TERMS])
    scored = []
    for match in best_matches(cache, vault.listener, sorted(weights), limit + 20, only):
        score, offset = _best_passage(match.lines, weights)
        scored.append((round(match.score + _PASSAGE_WEIGHT * score, 4), offset, match))
    scored.sort(key=lambda each: (-each[0], each[2].path))
    hits = (_hit(vault, match, offset, score, weights) for score, offset, match in scored)
    return list(islice(filter(None, hits), limit))


def _hit(
    vault: Vault, match: Match, offset: int, score: float, weights: dict[str, float]
) -> Hit | None:
    """None where the line that matches is not for the listener."""
    note = vault.read_listed(match.path).masked
    line = match.body_line + offset
    item = next((each for each in note.items if each.line <= line <= each.last_line), None)
    standing = standing_of(note, item.id if item else None)
    if vault.listener.share_of(standing) != "text":
        warning = f"From {place_of(note)}, and not approved by the user."
        return Hit(match.path, line, warning, warning, score, standing.origin)
    lines = note.text.split("\n")
    if not vault.listener.is_user and "[[" in note.body and note.items:
        heard = without_unheard(note, Catalog(vault)).text.split("\n")
        if heard[line - 1 : line] != lines[line - 1 : line]:
            return None
        lines = heard
    following = (each.line - 1 for each in note.items if each.id and each.line > line)
    end = min(line + _LINES_AFTER, next(following, len(lines)))  # the next item has its own origin
    snippet = _snippet(without_remarks(" ".join(lines[line - 1 : end])), weights)
    return Hit(match.path, line, mask(match.description), snippet, score, standing.origin)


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
