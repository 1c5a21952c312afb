"""Finds what may mislead a session: statements that disagree, and those whose time has passed."""

import re
from collections.abc import Iterator
from datetime import date
from functools import partial

from akm.proposals import Choice, Evidence, FinishHandoff, Proposal, Read
from akm.review.choices import LEAVE, archiving, retiring
from akm.review.contents import Contents
from akm.text import gist
from akm.text.conflicts import disagreement, handles
from akm.text.deadlines import passed_deadline
from akm.text.neighbours import Neighbours
from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault.audience import NOBODY, in_both
from akm.vault.cache.memos import Memo
from akm.vault.layers import ARCHIVE, INBOX, top_folder
from akm.vault.lists import LOG
from akm.vault.note import Note, is_conflict_copy, source_hash, stem_of
from akm.vault.sources import outdated
from akm.vault.vault import Vault
from akm.vault.waiting import HANDOFF_DAYS

_MOST_COMPARED = 500  # the newest statements of a project
_LONGEST_STATEMENT = 400  # characters; a longer text is a document
_LASTING = r"(?i)\b(?:never|always)\b|절대|항상|평생"
_OVERLAP_OF_THE_SAME_WORK = 0.3
_HANDOFFS_THAT_MAY_TAKE_IT_UP = 3  # the next ones in its project
_QUOTE_LENGTH = 80
_MARK_LENGTH = 8
_KINDS_THAT_RULE = ("preference", "rule", "decision")
_KINDS_WITH_DEADLINES = ("preference", "rule", "fact", "decision", "handoff")


def disagreements(contents: Contents) -> Iterator[Proposal]:
    """Finds pairs of statements that disagree.

    A project's preference may differ from the general one, so each project is compared alone.
    """
    statements = [memo for memo in contents.memos if _is_a_statement(memo)]
    by_project: dict[str, list[Memo]] = {}
    for memo in _oldest_first(contents.vault, statements):
        by_project.setdefault(memo.project, []).append(memo)
    for project in sorted(by_project):
        for older, newer in _overruled(by_project[project][-_MOST_COMPARED:]).items():
            yield _conflict(older, newer)


def sync_copies(contents: Contents) -> Iterator[Proposal]:
    """Finds the second versions that a sync has left beside notes that are filed."""
    vault = contents.vault
    for path in sorted(filter(is_conflict_copy, contents.catalog.listing.notes)):
        if top_folder(path) not in (INBOX, ARCHIVE) and vault.hears(path):
            yield sync_copy(vault.read(path))


def sync_copy(note: Note) -> Proposal:
    """Asks about the second version of a note that a sync has left."""
    return Proposal(
        kind="conflict",
        subject=note.path,
        path=note.path,
        text=note.body,
        why="a sync left this second version; take what it adds into the note first",
        choices=[Choice("o", "read it", Read(note.path)), archiving(note.path)],
        is_urgent=True,
    )


def old_handoffs(contents: Contents) -> Iterator[Proposal]:
    """Finds the open handoffs that are old, or whose work a later one has taken up."""
    unsorted = [memo for memo in contents.memos if memo.kind == "handoff"]
    handoffs = _oldest_first(contents.vault, unsorted)
    for position, memo in enumerate(handoffs, 1):
        if memo.status == "done":
            continue
        following = handoffs[position : position + _MOST_COMPARED]
        later = [each for each in following if each.project == memo.project]
        if not _is_likely_over(memo, later):
            continue
        why = f"this handoff is from {memo.date}"
        if later:
            why += f', and "{gist.shorten(later[-1].text, _QUOTE_LENGTH)}" follows it'
        yield _stale(memo, why, _ending_a_handoff(memo), "old handoffs")


def passed_deadlines(contents: Contents) -> Iterator[Proposal]:
    """Finds the statements that name a deadline which has passed."""
    for memo in contents.memos:
        if memo.kind not in _KINDS_WITH_DEADLINES or memo.status == "done":
            continue
        if not memo.line and memo.summary != memo.text:
            continue  # a long note, of which a brief gives only the description
        deadline_in = partial(passed_deadline, written=_day_of(memo))
        deadline = deadline_in(memo.text)
        if deadline is None:
            continue
        why = f"its deadline, {deadline}, has passed"
        if memo.kind == "handoff":
            choices = _ending_a_handoff(memo)
        else:
            choices = [retiring(memo, deadline_in)]
        if _may_be_meant_to_last(memo, deadline):
            why += ", but it may be meant to last"
            choices = [LEAVE, *choices]
        yield _stale(memo, why, choices, "with a passed deadline")


def outdated_knowledge(contents: Contents) -> Iterator[Proposal]:
    """Finds the notes whose source has changed or was retired since they were compiled."""
    for note, source in outdated(contents.catalog):
        what = "has changed"
        if source.get("trustLevel") == "deprecated":
            what = "has been retired"
        version = source_hash(source.body).partition(":")[2][:_MARK_LENGTH]
        yield Proposal(
            kind="stale",
            subject=f"{note.path} {version}",
            path=note.path,
            text=note.body,
            why=f"its source, {source.path}, {what} since it was compiled",
            choices=[Choice("o", "compare them", Read(source.path)), archiving(note.path)],
            groups=[f"compiled from {source.stem}"],
            is_urgent=True,
        )


def age_of(memo: Memo) -> int:
    """Counts the days since a memo was written. One with no date is new."""
    today = date.today()
    return (today - (_day_of(memo) or today)).days


def _is_a_statement(memo: Memo) -> bool:
    """Tells whether a memo is a short preference, rule or decision that sessions are given."""
    is_short = len(memo.text) < _LONGEST_STATEMENT
    return memo.kind in _KINDS_THAT_RULE and is_short and memo.origin != "outside"


def _overruled(statements: list[Memo]) -> dict[Memo, Memo]:
    """Maps each statement that a later one disagrees with to the latest such one."""
    earlier = Neighbours[Memo]()
    overruled = {}
    for newer in statements:
        keys = handles(newer.text)
        for older in earlier.near(keys):
            verdict = disagreement(older.text, newer.text)
            reach_one_session = in_both(older.audience, newer.audience) != NOBODY
            if verdict and verdict.sure and reach_one_session:
                overruled[older] = newer
        earlier.add(newer, keys)
    return overruled


def _conflict(older: Memo, newer: Memo) -> Proposal:
    """Asks which of two statements goes. It suggests the older, unless only that is the user's."""
    choices = [
        retiring(older, partial(disagreement, newer.text), "archive this"),
        retiring(newer, partial(disagreement, older.text), "archive the other", "o"),
    ]
    if older.origin == "user" and newer.origin != "user":
        choices.reverse()
    return Proposal(
        kind="conflict",
        subject=older.identity,
        path=older.path,
        item=older.item,
        text=f"{older.text} ({older.date})",
        why=f'"{newer.text}" ({newer.date}, {newer.address}) seems to disagree',
        choices=choices,
        evidence=[Evidence(newer.text, newer.address)],
        is_urgent=True,
    )


def _oldest_first(vault: Vault, memos: list[Memo]) -> list[Memo]:
    """Sorts memos by their dates. The log gives the order of the notes of one day."""
    if len(memos) <= 1:
        return memos
    first_logged: dict[str, int] = {}
    for position, stem in enumerate(re.findall(r"\[\[([^\]#|]+)", vault.read(LOG).text)):
        first_logged.setdefault(stem, position)

    def order(memo: Memo) -> tuple[str, int, str, int]:
        return memo.date, first_logged.get(stem_of(memo.path), 0), memo.path, memo.line

    return sorted(memos, key=order)


def _is_likely_over(handoff: Memo, later: list[Memo]) -> bool:
    """Tells whether a handoff's work has likely ended, given the later handoffs of its project."""
    if not later:
        return age_of(handoff) > HANDOFF_DAYS
    own_terms = set(terms(handoff.text))
    for each in later[:_HANDOFFS_THAT_MAY_TAKE_IT_UP]:
        if overlap(own_terms, set(terms(each.text))) >= _OVERLAP_OF_THE_SAME_WORK:
            return True
    return age_of(handoff) > HANDOFF_DAYS // 2


def _may_be_meant_to_last(memo: Memo, deadline: date) -> bool:
    """Tells whether a date may be part of a rule, and not its end.

    "Never bill those who joined until May", written in June, holds for good.
    """
    was_written_afterwards = str(deadline) < memo.date
    return memo.vital or (was_written_afterwards and bool(re.search(_LASTING, memo.text)))


def _ending_a_handoff(memo: Memo) -> list[Choice]:
    """Offers to archive a handoff, which claims nothing of its work, or to mark it as done."""
    return [archiving(memo.path), Choice("y", "it is done", FinishHandoff(memo.path))]


def _stale(memo: Memo, why: str, choices: list[Choice], group: str) -> Proposal:
    """Asks about a memo whose time has passed."""
    groups = [group]
    if memo.project:
        groups.append(f"{group} in {memo.project}")
    return Proposal(
        kind="stale",
        subject=memo.identity,
        path=memo.path,
        item=memo.item,
        text=memo.text,
        why=why,
        choices=choices,
        groups=groups,
        is_urgent=True,
    )


def _day_of(memo: Memo) -> date | None:
    """Parses a memo's date, or gives None if it has no valid one."""
    try:
        return date.fromisoformat(memo.date)
    except ValueError:
        return None
