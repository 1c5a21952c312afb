"""What may mislead a session: statements that disagree, and those whose time has passed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby

from akm.display import command
from akm.review.items import Action, Item, archiving, retiring
from akm.routing.handoffs import finish
from akm.text import gist
from akm.text.conflicts import disagreement, handles
from akm.text.deadlines import passed_deadline
from akm.text.neighbours import Neighbours
from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault.audience import NOBODY, in_both
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Catalog
from akm.vault.layers import ARCHIVE, top_folder
from akm.vault.lists import LOG
from akm.vault.note import is_conflict_copy, source_hash, stem_of
from akm.vault.sources import outdated
from akm.vault.waiting import HANDOFF_DAYS

_COMPARED = 500  # the newest statements of a project
_LASTING = r"(?i)\b(?:never|always)\b|절대|항상|평생"
_SAME_WORK = 0.3
_DATED = ("preference", "rule", "fact", "decision", "handoff")


def conflicts(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """A project's preference may differ from the general one, so each scope stands alone."""
    ruling = [
        m
        for m in memos
        if m.kind in ("preference", "rule", "decision")
        and len(m.text) < 400
        and m.origin != "outside"
    ]
    ruling = sorted(_oldest_first(catalog, ruling), key=lambda memo: memo.project)
    for _, own in groupby(ruling, key=lambda memo: memo.project):
        earlier, rivals = Neighbours[Memo](), dict[Memo, Memo]()
        for memo in list(own)[-_COMPARED:]:
            for other in earlier.near(keys := handles(memo.text)):
                verdict = disagreement(other.text, memo.text)
                meet = in_both(other.audience, memo.audience) != NOBODY
                if verdict and verdict.sure and meet:
                    rivals[other] = memo
            earlier.add(memo, keys)
        yield from (_conflict(older, newer) for older, newer in rivals.items())
    for path in filter(is_conflict_copy, sorted(catalog.listing.notes)):
        if top_folder(path) != ARCHIVE:
            why = "a sync left this second version; take what it adds into the note first"
            actions = [Action("o", "read it", command("show", path)), archiving(path)]
            yield Item(
                "conflict",
                path,
                path,
                None,
                catalog.vault.read(path).body,
                why,
                actions,
                is_urgent=True,
            )


def stale(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    handoffs = [memo for memo in memos if memo.kind == "handoff"]
    yield from _old_handoffs(_oldest_first(catalog, handoffs))
    for memo in (memo for memo in memos if memo.kind in _DATED and memo.status != "done"):
        is_dead = partial(passed_deadline, written=_day(memo))
        if (memo.line or memo.summary == memo.text) and (deadline := is_dead(memo.text)):
            action = _finishing(memo) if memo.kind == "handoff" else retiring(memo, is_dead)
            item = _stale(
                memo, f"its deadline, {deadline}, has passed", action, "with a passed deadline"
            )
            # "Never bill those who joined until May", written in June, holds for good.
            may_last = memo.vital or (str(deadline) < memo.date and re.search(_LASTING, memo.text))
            yield (
                replace(item, why=f"{item.why}, but it may be meant to last", suggests_keeping=True)
                if may_last
                else item
            )
    for note, source in outdated(catalog):
        what = "has been retired" if source.get("trustLevel") == "deprecated" else "has changed"
        yield Item(
            "stale",
            f"{note.path} {source_hash(source.body)[7:15]}",
            note.path,
            None,
            note.body,
            f"its source, {source.path}, {what} since it was compiled",
            [Action("o", "compare them", command("show", source.path)), archiving(note.path)],
            [f"compiled from {source.stem}"],
            is_urgent=True,
        )


def age_of(memo: Memo) -> int:
    return (date.today() - (_day(memo) or date.today())).days


def _conflict(older: Memo, newer: Memo) -> Item:
    why = f'"{newer.text}" ({newer.date}, {newer.address}) seems to disagree'
    actions = [
        retiring(older, partial(disagreement, newer.text), "archive this"),
        retiring(newer, partial(disagreement, older.text), "archive the other", "o"),
    ]
    if older.origin == "user" and newer.origin != "user":  # the suggestion never retires their word
        actions.reverse()
    return Item(
        "conflict",
        older.identity,
        older.path,
        older.item,
        f"{older.text} ({older.date})",
        why,
        actions,
        is_urgent=True,
        evidence=[newer.text],
    )


def _oldest_first(catalog: Catalog, memos: list[Memo]) -> list[Memo]:
    """The log has the order of the notes of one day."""
    logged = re.findall(r"\[\[([^\]#|]+)", catalog.vault.read(LOG).text) if len(memos) > 1 else []
    first = {stem: number for number, stem in reversed(list(enumerate(logged)))}
    return sorted(memos, key=lambda m: (m.date, first.get(stem_of(m.path), 0), m.path, m.line))


def _old_handoffs(handoffs: list[Memo]) -> Iterator[Item]:
    for number, memo in enumerate(handoffs, 1):
        if memo.status == "done":
            continue
        later = [
            each for each in handoffs[number : number + _COMPARED] if each.project == memo.project
        ]
        own = set(terms(memo.text))
        is_taken_up = any(overlap(own, set(terms(each.text))) >= _SAME_WORK for each in later[:3])
        if is_taken_up or age_of(memo) > (HANDOFF_DAYS // 2 if later else HANDOFF_DAYS):
            why = f"this handoff is from {memo.date}" + (
                f', and "{gist.shorten(later[-1].text, 80)}" follows it' if later else ""
            )
            yield _stale(memo, why, _finishing(memo), "old handoffs")


def _finishing(memo: Memo) -> Action:
    return Action(
        "y",
        "it is done",
        command("handoff", "done", memo.path),
        partial(finish, reference=memo.path),
    )


def _stale(memo: Memo, why: str, action: Action, group: str) -> Item:
    groups = [group, *([f"{group} in {memo.project}"] if memo.project else [])]
    return Item(
        "stale",
        memo.identity,
        memo.path,
        memo.item,
        memo.text,
        why,
        [action],
        groups,
        is_urgent=True,
    )


def _day(memo: Memo) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(memo.date)
    return None
