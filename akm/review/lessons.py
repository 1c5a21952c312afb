"""Finds what akm has learned and is not in effect yet: corrections, guards and open failures."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date

from akm.changes.changeset import ChangeSet
from akm.display import counted
from akm.guards.waiting import waiting_guards
from akm.learnback.closing import what_mended
from akm.learnback.corrections import times_said, unsettled_corrections
from akm.learnback.failures import Failure, open_failures
from akm.learnback.fingerprints import in_words
from akm.learnback.remedies import remedy_for
from akm.proposals import (
    ApproveGuards,
    Choice,
    CloseFailure,
    DismissCorrection,
    Evidence,
    KeepCorrection,
    Proposal,
    Read,
)
from akm.recall.repeats import rule_for
from akm.recall.sayings import Saying
from akm.review.choices import LATER, LEAVE, archiving
from akm.review.contents import Contents
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo, Memos
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit

_MENDED = "The user confirmed that it is mended."


def corrections(contents: Contents) -> list[Proposal]:
    """Finds the corrections that nobody saved or that had to be repeated, the most repeated first."""
    unsettled = unsettled_corrections(contents.vault)
    if not unsettled:
        return []
    memos = fresh_memos(contents.vault)
    found = []
    for sayings in unsettled:
        latest = sayings[-1]
        rule = rule_for(memos, latest.text, latest.project)
        was_saved_since = rule and times_said(sayings) == 1 and not latest.link
        if not was_saved_since:
            found.append(_correction(sayings, rule, memos))
    return sorted(found, key=lambda each: (-each.details["count"], each.subject))


def guards(contents: Contents) -> Iterator[Proposal]:
    """Finds the guards that wait for approval. They are in no group: each is to be read first."""
    for waiting in waiting_guards(contents.catalog):
        path, _, item = waiting.note.partition("#^")
        approval = Choice("y", "approve that", ApproveGuards(waiting.note, waiting.digest))
        yield Proposal(
            kind="correction",
            subject=waiting.subject,
            path=path,
            item=item or None,
            text=waiting.guards[-1].text,
            why=waiting.in_words,
            choices=[LATER, approval],
            is_urgent=True,
        )


def failures(contents: Contents) -> Iterator[Proposal]:
    """Finds the open failures. One whose cause has changed can be closed with a key.

    None is urgent, because `status` and the brief name the open failures themselves.
    """
    notes = open_failures(contents.vault)
    if not notes:
        return
    unchanged = VaultEdit(contents.vault, ChangeSet(contents.vault.decode))
    for note in notes:
        failure = Failure.of(note)
        choices = [Choice("o", "read it", Read(note.path))]
        if not failure.targets:
            why = "it is open, and does not say what must change"
            choices.append(archiving(note.path))
        elif what_mended(unchanged, note):
            why = "its cause has changed, but nobody has said that this mends it"
            choices.append(Choice("y", "it is mended", CloseFailure(note.path, _MENDED)))
        else:
            why = f"it can happen again until this changes: {in_words(failure.targets)}"
        yield Proposal(
            kind="failure",
            subject=note.path,
            path=note.path,
            text=failure.description,
            why=why,
            choices=choices,
            evidence=[Evidence(f"it has happened {counted(max(failure.occurrences, 1), 'time')}")],
            details=asdict(failure),
        )


def how_often(count: int) -> str:
    """Spells a count as "once" or "3 times"."""
    if count == 1:
        return "once"
    return f"{count} times"


def said_already(address: str, remedy: str | None) -> str:
    """Says that a saved rule holds a correction already, and what would make it work."""
    if remedy:
        return f"{address} says it already, but {remedy}"
    return f"{address} says it already"


def _correction(sayings: list[Saying], rule: Memo | None, memos: Memos) -> Proposal:
    """Asks about the sayings of one matter. `rule` is the saved memo that says the same, if any."""
    name = sayings[0].id
    latest = sayings[-1]
    count = times_said(sayings)
    runtimes = sorted({saying.runtime for saying in sayings})
    to_whom = " and ".join(runtimes)
    last_day = date.fromtimestamp(latest.times[-1]).isoformat()
    project = _only_project(sayings)
    why = f"you said this {how_often(count)} ({', '.join(runtimes)})"
    place = Address("")
    remedy = None
    if rule:
        place = Address.of_item(rule.path, rule.item)
        if latest.link:
            remedy = remedy_for(latest.link, rule, memos, latest.project)
        why += f". {said_already(rule.address, remedy)}"
        choices = [Choice("o", "read the rule", Read(rule.address))]
    else:
        choices = _ways_to_keep(name, latest, project)
    return Proposal(
        kind="correction",
        subject=name,
        path=place.path or None,
        item=place.item,
        text=latest.text,
        why=why,
        choices=[*choices, LATER, Choice(LEAVE.key, "forget it", DismissCorrection(name))],
        evidence=[Evidence(f"said last on {last_day}, to {to_whom}")],
        groups=[f"said to {to_whom}"],
        details={
            "count": count,
            "runtimes": runtimes,
            "project": project,
            "known": str(place) or None,
            "last": last_day,
            "link": latest.link or None,
            "remedy": remedy,
            "sessions": sorted({saying.session for saying in sayings if saying.session}),
        },
        is_urgent=True,
    )


def _only_project(sayings: list[Saying]) -> str | None:
    """Names the project in which all of these were said, if there is just one."""
    projects = {saying.project for saying in sayings}
    if len(projects) > 1:
        return None
    return projects.pop() or None


def _ways_to_keep(name: str, latest: Saying, project: str | None) -> list[Choice]:
    """Offers to keep a correction for all projects, and for the one in which it was said."""
    choices = [Choice("y", "keep it as a preference", KeepCorrection(name, latest.digest))]
    if project:
        for_project = KeepCorrection(name, latest.digest, project)
        choices.append(Choice("p", f"keep it for {project}", for_project))
    return choices
