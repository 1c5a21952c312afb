"""Notes and items that say much the same as a text."""

from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault.cache.fulltext import FULLTEXT, Filter, Match, best_matches, rarity
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import INBOX, MEMORY

_SAMPLE = 48
_RAREST = 16
_OPENING = 20_000
_ALIKE = 0.3


def sharing_rare_terms(catalog: Catalog, text: str, limit: int) -> list[Match]:
    """The live notes that have most of the text's rarest terms."""
    cache = catalog.cache(FULLTEXT)
    distinct = list(dict.fromkeys(terms(text[:_OPENING])))
    weights = rarity(cache, distinct[:: len(distinct) // _SAMPLE + 1])
    rarest = sorted(weights, key=lambda term: (-weights[term], term))[:_RAREST]
    matches = best_matches(cache, catalog.vault.listener, rarest, limit, Filter())
    return [match for match in matches if match.path in catalog.listing.notes]


def similar_to(catalog: Catalog, text: str) -> list[tuple[Address, float]]:
    """The best three, each with its share of terms in common."""
    own, found = set(terms(text[:_OPENING])), []
    for match in sharing_rare_terms(catalog, text, 8):
        if match.path.startswith(INBOX):
            continue
        note = catalog.vault.read_listed(match.path)
        items = [item for item in note.items if item.id] if "^" in note.body else []
        in_memory = match.path.startswith(MEMORY)
        scores = [
            (Address(match.path, f"^{item.id}"), overlap(own, set(terms(item.text))))
            for item in items
            if not (in_memory and "[[" in item.text)  # a pointer's body is found for itself
        ]
        if len(items) < 2 and not in_memory:
            scores.append((Address(match.path), overlap(own, set(" ".join(match.lines).split()))))
        found += [(address, round(score, 2)) for address, score in scores if score >= _ALIKE]
    best = {address.path: (address, score) for address, score in sorted(found, key=lambda f: f[1])}
    return sorted(best.values(), key=lambda entry: (-entry[1], entry[0]))[:3]
