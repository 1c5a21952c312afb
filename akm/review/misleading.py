"""Finds what may mislead a session, on exact evidence. `verdicts.py` has what a model found."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from msgspec.structs import replace

from akm.proposals import Choice, Proposal, Read
from akm.review.choices import LATER, archiving, retiring
from akm.review.contents import Contents
from akm.review.verdicts import out_of_date, which_holds
from akm.routing.neighbours import occasion_of
from akm.text import gist
from akm.vault.cache.memos import Memo
from akm.vault.chronology import oldest_first
from akm.vault.judgements import digest_of_memo
from akm.vault.layers import ARCHIVE, INBOX, top_folder
from akm.vault.note import Note, is_conflict_copy, source_hash
from akm.vault.sources import outdated
from akm.vault.waiting import HANDOFF_DAYS

_QUOTE_LENGTH = 80
_MARK_LENGTH = 8


def same_cues(contents: Contents) -> Iterator[Proposal]:
    """Finds the statements of one project and kind that were saved for the very same occasion.

    Once a model has judged the later one, its verdict counts instead.
    """
    by_occasion: dict[tuple[str, ...], list[Memo]] = {}
    for memo in contents.memos:
        occasion = occasion_of(memo)
        if occasion:
            by_occasion.setdefault(occasion, []).append(memo)
    alike = [memo for group in by_occasion.values() if len(group) > 1 for memo in group]
    if not alike:
        return
    places = {memo: place for place, memo in enumerate(oldest_first(contents.vault, alike))}
    judged = {judgement.digest for judgement in contents.judgements}
    for group in by_occasion.values():
        for older, newer in pairwise(sorted(group, key=lambda memo: places.get(memo, 0))):
            if digest_of_memo(newer) not in judged:
                yield _maybe_replaced(older, newer)


def _maybe_replaced(older: Memo, newer: Memo) -> Proposal:
    """Asks whether a statement replaces one with the same cue. Both may hold, so Enter archives none."""
    proposal = which_holds(older, newer, "has the same cue, and may replace it")
    choices = [
        LATER,
        retiring(older, "it does; archive this", "y"),
        retiring(newer, "archive the other", "o"),
    ]
    return replace(proposal, choices=choices)


def old_handoffs(contents: Contents) -> Iterator[Proposal]:
    """Finds the open handoffs that are old. One that a later handoff follows is old sooner."""
    unsorted = [memo for memo in contents.memos if memo.kind == "handoff"]
    if not unsorted:
        return
    handoffs = oldest_first(contents.vault, unsorted)
    latest = {memo.project: memo for memo in handoffs}
    for memo in handoffs:
        why = f"this handoff is from {memo.date}"
        days = HANDOFF_DAYS
        if latest[memo.project] != memo:
            why += f', and "{gist.shorten(latest[memo.project].text, _QUOTE_LENGTH)}" follows it'
            days = HANDOFF_DAYS // 2
        if memo.status != "done" and age_of(memo) > days:
            yield out_of_date(memo, why, "old handoffs")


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


def _day_of(memo: Memo) -> date | None:
    """Parses a memo's date, or gives None if it has no valid one."""
    try:
        return date.fromisoformat(memo.date)
    except ValueError:
        return None
