"""Turns the stored verdicts of a model into questions. Nothing is judged here."""

from collections.abc import Iterator
from datetime import date

from akm.proposals import Choice, Evidence, FinishHandoff, Proposal, ProposalKind
from akm.review.choices import LEAVE, archiving, retiring
from akm.review.contents import Contents
from akm.text import gist
from akm.vault.audience import covers, lowest
from akm.vault.cache.memos import Memo
from akm.vault.chronology import oldest_first
from akm.vault.judgements import Judgement, Relation
from akm.vault.vault import Vault

_QUOTE_LENGTH = 240


def judged_as(kind: ProposalKind, contents: Contents) -> Iterator[Proposal]:
    """Finds the questions of one kind that the verdicts on notes and on instructions leave open."""
    judgements = [judgement for judgement in contents.judgements if judgement.verdicts]
    on_notes = []
    if judgements:
        on_notes = questions_from(contents.vault, judgements, contents.memos_by_digest)
    for proposal in (*on_notes, *contents.in_instructions):
        if proposal.kind == kind:
            yield proposal


def questions_from(
    vault: Vault, judgements: list[Judgement], memos: dict[str, Memo]
) -> list[Proposal]:
    """Makes a question of each verdict whose texts are all among `memos`, which is by digest."""
    places = {memo: place for place, memo in enumerate(oldest_first(vault, memos.values()))}
    today = date.today().isoformat()
    questions: dict[frozenset[Memo], Proposal] = {}
    for _, judge, digest, verdicts in judgements:
        memo = memos.get(digest)
        if memo is None or memo.status == "done":
            continue
        for relation, value in verdicts:
            other = memos.get(value)
            if relation == "until" and value < today:
                questions[frozenset([memo])] = _passed(memo, value, judge)
            elif other and other != memo and other.status != "done":
                older, newer = sorted([memo, other], key=places.__getitem__)
                if relation == "replaces":
                    older, newer = other, memo
                elif relation == "replaced by":
                    older, newer = memo, other
                question = _about_a_pair(older, newer, relation, judge)
                questions.setdefault(frozenset([memo, other]), question)
    return list(questions.values())


def which_holds(older: Memo, newer: Memo, claim: str, *, is_whole: bool = False) -> Proposal:
    """Asks which of two statements goes. `is_whole` says that all of the older is in question.

    It suggests the older, unless only that one is the user's word or is a safety rule.
    """
    choices = [
        retiring(older, "archive this", is_whole=is_whole),
        retiring(newer, "archive the other", "o"),
    ]
    if older.origin == "user" and newer.origin != "user":
        choices.reverse()
    elif older.vital:
        choices.insert(0, LEAVE)
    groups = []
    if is_whole and choices[0].key == "x":
        groups.append("replaced by a later note")
    return Proposal(
        kind="conflict",
        subject=older.identity,
        path=older.path,
        item=older.item,
        text=_dated(older.text, older),
        why=f"the later {_quoted(newer)} {claim}",
        choices=choices,
        evidence=_both(older, newer),
        groups=groups,
        is_urgent=True,
    )


def out_of_date(memo: Memo, why: str, group: str) -> Proposal:
    """Asks about a memo whose time has passed. Archiving a handoff claims nothing of its work."""
    choices = [retiring(memo, is_whole=True)]
    if memo.kind == "handoff":
        choices = [archiving(memo.path), Choice("y", "it is done", FinishHandoff(memo.path))]
    elif memo.vital:
        why += ", but it may be meant to last"
        choices.insert(0, LEAVE)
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


def _passed(memo: Memo, last_day: str, judge: str) -> Proposal:
    """Asks about a memo whose last day has passed."""
    why = f"it held until {last_day}, as {judge} reads it"
    return out_of_date(memo, why, "with a passed deadline")


def _about_a_pair(older: Memo, newer: Memo, relation: Relation, judge: str) -> Proposal:
    """Asks about two memos that repeat, replace or contradict each other."""
    reading = f"as {judge} reads it"
    if relation == "same as":
        return _repeated(older, newer, reading)
    if relation == "disagrees with":
        return which_holds(older, newer, f"disagrees, {reading}")
    if older.kind == "handoff":
        return out_of_date(older, f"{_quoted(newer)} takes it up, {reading}", "old handoffs")
    return which_holds(older, newer, f"replaces it, {reading}", is_whole=True)


def _repeated(older: Memo, newer: Memo, reading: str) -> Proposal:
    """Offers to archive one of two memos that say the same. The one that counts for more stays."""
    surplus, kept = newer, older
    has_a_higher_origin = lowest(newer.origin, older.origin) != newer.origin
    reaches_further = not covers(older.audience, newer.audience)
    if has_a_higher_origin or reaches_further or (older.kind == "note" and newer.kind != "note"):
        surplus, kept = older, newer
    return Proposal(
        kind="duplicate",
        subject=surplus.identity,
        path=surplus.path,
        item=surplus.item,
        text=surplus.text,
        why=f"{_quoted(kept)} says the same, {reading}",
        choices=[
            retiring(surplus, "archive this", is_whole=True),
            retiring(kept, "archive the other", "o", is_whole=True),
        ],
        evidence=_both(surplus, kept),
        groups=["said twice"],
    )


def _both(one: Memo, other: Memo) -> list[Evidence]:
    """Quotes two memos, each with its address."""
    return [Evidence(memo.summary, memo.address) for memo in (one, other)]


def _quoted(memo: Memo) -> str:
    """Quotes a memo, with its date and its address."""
    about = ", ".join(filter(None, [memo.date, memo.address]))
    return f'"{gist.shorten(memo.summary, _QUOTE_LENGTH)}" ({about})'


def _dated(text: str, memo: Memo) -> str:
    """Adds a memo's date to a text, if it has one."""
    if not memo.date:
        return text
    return f"{text} ({memo.date})"
