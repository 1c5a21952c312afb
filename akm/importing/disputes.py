"""Finding new entries that seem to say opposite things."""

from collections.abc import Callable, Iterator

from akm.importing.entries import Entry
from akm.text.conflicts import disagreement
from akm.text.neighbours import Neighbours
from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault.naming import project_key

_LONGEST_COMPARED = 400  # characters
_LEAST_OVERLAP = 0.3  # of their terms, for two entries to be about one matter


def disputed_pairs(
    entries: list[Entry], project_of: Callable[[Entry], str]
) -> Iterator[tuple[Entry, Entry]]:
    """Yields each two short entries of one project that surely disagree, the earlier one first."""
    short = [entry for entry in entries if len(entry.text) < _LONGEST_COMPARED]
    terms_of = [set(terms(entry.text)) for entry in short]
    earlier = Neighbours[int]()
    for number, second in enumerate(short):
        for other in earlier.near(terms_of[number]):
            first = short[other]
            if project_key(project_of(first)) != project_key(project_of(second)):
                continue
            is_one_matter = overlap(terms_of[other], terms_of[number]) >= _LEAST_OVERLAP
            if is_one_matter and not _may_differ(first, second) and _disagree(first, second):
                yield first, second
        earlier.add(number, terms_of[number])


def _may_differ(first: Entry, second: Entry) -> bool:
    """Says whether two entries are in one file, or belong to two projects or two profiles."""
    if first.file.path == second.file.path:
        return True
    both_per_project = first.file.per_project and second.file.per_project
    if both_per_project and first.file.path.parent != second.file.path.parent:
        return True
    return first.runtime.name == second.runtime.name and first.runtime != second.runtime


def _disagree(first: Entry, second: Entry) -> bool:
    """Tells whether two entries surely contradict each other. A mere suspicion does not count."""
    verdict = disagreement(first.text, second.text)
    return verdict is not None and verdict.sure
