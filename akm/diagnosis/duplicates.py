"""Finding a statement whose very text stands in two files."""

from collections.abc import Iterator

from msgspec.structs import replace

from akm.diagnosis.proposing import LEAVE, propose, removal_of
from akm.diagnosis.reading import Reading, Statement
from akm.proposals import Choice, Proposal
from akm.text.decoding import fold
from akm.text.safety import is_safety_rule
from akm.text.similarity import essence, letters

_TRIVIAL_BYTES = 15  # a statement with fewer letters is repeated by chance


def find_duplicates(reading: Reading) -> Iterator[Proposal]:
    """Reports each statement that an earlier file has too. Several of the same two files count once."""
    first_with: dict[str, Statement] = {}
    by_files: dict[tuple[str, str], list[Proposal]] = {}
    for second in reading.statements:
        if second.is_index_line or not letters(second.meaning):
            continue
        first = first_with.setdefault(_gist_of(second), second)
        if first.path != second.path:
            proposal = duplicate(reading, first, second, "the same text, in two files")
            by_files.setdefault((str(first.path), str(second.path)), []).append(proposal)
    for proposals in by_files.values():
        yield from _summed_up(proposals)


def duplicate(reading: Reading, first: Statement, second: Statement, why: str) -> Proposal:
    """Reports what two files both say, and offers to remove one if their text is equal.

    The vault's always stays, because every runtime gets it.
    """
    both = [first, second]
    in_vault = reading.is_in_vault(second.path)
    if in_vault and is_safety_rule(first.text):
        why += "; a rule like this belongs in the entry file too"
        return propose("duplicate", why, both, LEAVE, is_weak=True)

    surplus = second
    if in_vault:
        surplus = first
    other_arrives = not in_vault or reading.is_connected
    removal: Choice | None = None
    if _gist_of(first) == _gist_of(second) and not surplus.lead_in and other_arrives:
        removal = removal_of(surplus)

    is_imported_original = in_vault and surplus.part.tier == "memory"
    is_trivial = any(len(letters(each.meaning).encode()) < _TRIVIAL_BYTES for each in both)
    return propose("duplicate", why, both, removal, is_weak=is_imported_original or is_trivial)


def _summed_up(proposals: list[Proposal]) -> list[Proposal]:
    """Has the first of several repeats between two files speak for all. The others become weak."""
    strong = [proposal for proposal in proposals if proposal.is_urgent]
    if len(strong) <= 1:
        return proposals
    why = f"{strong[0].why}. They share {len(strong) - 1} more, which --all lists"
    others = [replace(each, is_urgent=False) for each in proposals if each is not strong[0]]
    return [replace(strong[0], why=why), *others]


def _gist_of(statement: Statement) -> str:
    """Returns what a statement says, without its case, its markup and its full stop."""
    return essence(fold(statement.meaning)).rstrip(".")
