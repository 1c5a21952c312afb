"""Finds the notes and items that say much the same as a text."""

from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault.cache.bodies import items_with_ids
from akm.vault.cache.fulltext import FULLTEXT, Filter, Match, best_matches, rarity
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import INBOX, MEMORY

_OPENING_CHARACTERS = 20_000  # only so much of a text is compared
_SAMPLED_TERMS = 48
_RAREST_TERMS = 16
_NOTES_COMPARED = 8
_LEAST_OVERLAP = 0.3
_MOST_SIMILAR = 3


def sharing_rare_terms(catalog: Catalog, text: str, limit: int) -> list[Match]:
    """Finds the live notes that have most of the text's rarest terms."""
    cache = catalog.cache(FULLTEXT)
    distinct = list(dict.fromkeys(terms(text[:_OPENING_CHARACTERS])))
    step = len(distinct) // _SAMPLED_TERMS + 1
    weights = rarity(cache, distinct[::step])
    rarest = sorted(weights, key=lambda term: (-weights[term], term))[:_RAREST_TERMS]
    matches = best_matches(cache, catalog.vault.listener, rarest, limit, Filter())
    return [match for match in matches if match.path in catalog.listing.notes]


def similar_to(catalog: Catalog, text: str) -> list[tuple[Address, float]]:
    """Finds the few notes or items most like a text, each with its share of terms in common.

    Each note gives one result at most.
    """
    own_terms = set(terms(text[:_OPENING_CHARACTERS]))
    best: dict[str, tuple[Address, float]] = {}
    for match in sharing_rare_terms(catalog, text, _NOTES_COMPARED):
        score_to_beat = 0.0
        for address, other_terms in _comparable_parts(catalog, match):
            share = overlap(own_terms, other_terms)
            score = round(share, 2)
            if share >= _LEAST_OVERLAP and score >= score_to_beat:
                best[match.path] = (address, score)
                score_to_beat = score
    return sorted(best.values(), key=lambda entry: (-entry[1], entry[0]))[:_MOST_SIMILAR]


def _comparable_parts(catalog: Catalog, match: Match) -> list[tuple[Address, set[str]]]:
    """Lists the terms of each item of a note, and of the whole note unless it is a list of items."""
    if match.path.startswith(INBOX):
        return []
    items = items_with_ids(catalog.vault.read_listed(match.path))
    in_memory = match.path.startswith(MEMORY)
    parts = []
    for item in items:
        is_pin = in_memory and "[[" in item.text  # its body is found for itself
        if not is_pin:
            parts.append((Address.of_item(match.path, item.id), set(terms(item.text))))
    if len(items) < 2 and not in_memory:
        parts.append((Address(match.path), set(" ".join(match.lines).split())))
    return parts
