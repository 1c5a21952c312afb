"""What may mislead a session: statements that disagree, and those whose time has passed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import groupby

from akm.review.items import Action, Item, archiving, command, folder_of, retiring
from akm.routing.handoffs import finish
from akm.text.conflicts import disagreement, handles
from akm.text.deadlines import passed_deadline
from akm.text.neighbours import Neighbours
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Catalog
from akm.vault.layers import ARCHIVE, top_folder
from akm.vault.note import is_conflict_copy, source_hash
from akm.vault.put_off import HANDOFF_DAYS
from akm.vault.sources import outdated

_COMPARED = 500  # the newest statements of a project
_DATED = ("preference", "rule", "fact", "decision", "handoff")


def conflicts(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """A project's preference may differ from the general one, so each scope stands alone."""
    ruling = [
        m for m in memos if m.kind in ("preference", "rule", "decision") and len(m.text) < 400
    ]
    ruling.sort(key=lambda memo: (memo.project, memo.date, memo.path, memo.line))
    for _, own in groupby(ruling, key=lambda memo: memo.project):
        earlier, rivals = Neighbours[Memo](), dict[Memo, Memo]()
        for memo in list(own)[-_COMPARED:]:
            for other in earlier.near(keys := handles(memo.text)):
                verdict = disagreement(other.text, memo.text)
                if verdict and (verdict.sure or other.status == "older"):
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
    yield from _old_handoffs(
        [memo for memo in memos if memo.kind == "handoff" and memo.status != "done"]
    )
    for memo in (memo for memo in memos if memo.kind in _DATED and memo.status != "done"):
        is_document = not memo.line and memo.summary != memo.text
        if not is_document and (deadline := passed_deadline(memo.text, _day(memo))):
            action = _finishing(memo) if memo.kind == "handoff" else retiring(memo)
            yield _stale(
                memo, f"its deadline, {deadline}, has passed", action, "with a passed deadline"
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
        retiring(older, "the other holds: archive this"),
        retiring(newer, "this holds: archive the other", "o"),
    ]
    return Item(
        "conflict",
        older.identity,
        older.path,
        older.item,
        f"{older.text} ({older.date})",
        why,
        actions,
        is_urgent=True,
    )


def _old_handoffs(handoffs: list[Memo]) -> Iterator[Item]:
    latest = {memo.project: memo.date for memo in sorted(handoffs, key=lambda memo: memo.date)}
    for memo in handoffs:
        is_followed = memo.date < latest[memo.project] and age_of(memo) > HANDOFF_DAYS // 2
        if is_followed or age_of(memo) > HANDOFF_DAYS:
            why = f"this handoff has been open for {age_of(memo)} days{', and a later one follows it' * is_followed}"
            yield _stale(memo, why, _finishing(memo), "old handoffs")


def _finishing(memo: Memo) -> Action:
    return Action(
        "y",
        "it is done",
        command("handoff", "done", memo.path),
        partial(finish, reference=memo.path),
    )


def _stale(memo: Memo, why: str, action: Action, group: str) -> Item:
    groups = [group, f"of the project {memo.project}" if memo.project else folder_of(memo.path)]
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
