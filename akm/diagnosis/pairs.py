"""Finding two statements that disagree, or that say the same in two files."""

from collections.abc import Iterator

from akm.config import tilde
from akm.diagnosis.proposing import LEAVE, propose, removal_of
from akm.diagnosis.reading import Reading, Statement
from akm.diagnosis.wording import are_plain_peers, is_comparable, only_describes
from akm.proposals import Proposal
from akm.text.conflicts import Verdict, disagreement, handles, repetition
from akm.text.decoding import fold
from akm.text.neighbours import Neighbours
from akm.text.safety import is_safety_rule
from akm.text.similarity import essence, letters

_TRIVIAL_BYTES = 15  # a statement with fewer letters is repeated by chance


def judge_pairs(reading: Reading) -> Iterator[Proposal]:
    """Compares each statement with the earlier ones that share its words."""
    earlier = Neighbours[Statement]()
    for second in filter(is_comparable, reading.statements):
        words = handles(second.meaning)
        is_repeated = False
        for first in earlier.near(words):
            if _qualify_each_other(first, second):
                continue
            verdict = disagreement(first.meaning, second.meaning)
            if verdict:
                is_weak = not _is_likely_conflict(first, second, verdict)
                yield conflict(first, second, verdict.reason, is_weak=is_weak)
            elif first.path != second.path and not is_repeated:
                verdict = repetition(first.meaning, second.meaning)
                if verdict:
                    is_repeated = True
                    yield _duplicate(reading, first, second, verdict)
        earlier.add(second, words)


def conflict(
    first: Statement, second: Statement, reason: str, *, is_weak: bool = False
) -> Proposal:
    """Reports two statements that disagree. A person must say which is right, so it has no edit."""
    outcome = f"{tilde(first.path)}:{first.line} is read first, so it likely wins (an inference)"
    if first.path == second.path and second.is_item:
        outcome = f"Line {second.line} is the newer, and the brief marks it as current"
    return propose("conflict", f"{reason}. {outcome}", [first, second], is_weak=is_weak)


def _qualify_each_other(first: Statement, second: Statement) -> bool:
    """Tells whether the two stand in different sections or lists of one file."""
    if first.path != second.path:
        return False
    return first.headings != second.headings or first.lead_in != second.lead_in


def _is_likely_conflict(first: Statement, second: Statement, verdict: Verdict) -> bool:
    """Tells whether a disagreement is worth a place in the usual report."""
    if only_describes(first) or only_describes(second):
        return False
    return verdict.sure or (first.path != second.path and are_plain_peers(first, second))


def _duplicate(reading: Reading, first: Statement, second: Statement, verdict: Verdict) -> Proposal:
    """Reports a statement that two files have, and offers to remove one if their text is equal.

    The vault's always stays, because every runtime gets it.
    """
    both = [first, second]
    in_vault = reading.is_in_vault(second.path)
    if in_vault and is_safety_rule(first.text):
        why = f"{verdict.reason}; a rule like this belongs in the entry file too"
        return propose("duplicate", why, both, LEAVE, is_weak=True)

    surplus = second
    if in_vault:
        surplus = first
    other_arrives = not in_vault or reading.is_connected
    removal = None
    if _gist_of(first) == _gist_of(second) and not surplus.lead_in and other_arrives:
        removal = removal_of(surplus)

    is_imported_original = in_vault and surplus.part.tier == "memory"
    is_trivial = any(len(letters(each.meaning).encode()) < _TRIVIAL_BYTES for each in both)
    is_likely = verdict.sure or are_plain_peers(first, second)
    is_weak = is_imported_original or is_trivial or not is_likely
    return propose("duplicate", f"{verdict.reason}, in two files", both, removal, is_weak=is_weak)


def _gist_of(statement: Statement) -> str:
    """Returns what a statement says, without its case, its markup and its full stop."""
    return essence(fold(statement.meaning)).rstrip(".")
