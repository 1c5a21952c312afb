"""The corrections that wait for the user. None enters the vault unless they keep it."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.learnback.remedies import remedy_for
from akm.recall.repeats import rule_for
from akm.recall.sayings import Saying, Sayings
from akm.routing.decide import decide
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.neighbours import with_neighbours
from akm.routing.request import Request, Routed
from akm.routing.route import admitted
from akm.text.conflicts import disagreement
from akm.text.matter import matter_of, swaps_a_word
from akm.text.neighbours import Neighbours
from akm.text.similarity import overlap
from akm.vault.audience import Standing
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.instances import is_assistant
from akm.vault.vault import Vault

_ALIKE = 0.6
_OF_THIS_PROJECT = r"\b(?:this|our) (?:whole )?(?:project|repo\w*|codebase|app)\b|(?:이|우리) ?(?:프로젝트|레포|저장소)"


@dataclass(frozen=True)
class Correction:
    """`known` is the note that says it already. For a repeat, `link` is the one that broke last."""

    id: str
    text: str
    count: int
    runtimes: list[str]
    project: str | None
    known: str | None
    last: str
    link: str | None
    remedy: str | None
    sessions: list[str] = field(default_factory=list)


def waiting(vault: Vault) -> list[Correction]:
    """Most repeated first. What a scan found only once is not worth the user's time."""
    groups = [g for g in _groups(vault) if _count(g) > 1 or g[0].heard]
    groups = [g for g in groups if not g[-1].settled]
    if not groups:
        return []
    memos, found = fresh_memos(vault), []
    for group in groups:
        latest, projects = group[-1], {saying.project for saying in group}
        known = rule_for(memos, latest.text, latest.project)
        if known and _count(group) == 1 and not latest.link:
            continue  # it has been saved since
        found.append(
            Correction(
                _id(group),
                latest.text,
                _count(group),
                sorted({saying.runtime for saying in group}),
                latest.project or None if len(projects) == 1 else None,
                known.address if known else None,
                date.fromtimestamp(latest.times[-1]).isoformat(),
                latest.link or None,
                remedy_for(latest.link, known, memos, latest.project)
                if known and latest.link
                else None,
                sorted({saying.session for saying in group} - {""}),
            )
        )
    return sorted(found, key=lambda each: (-each.count, each.id))


def keep(vault: Vault, name: str, request: Request, consent: Consent) -> tuple[Routed, Receipt]:
    return edit_vault(vault, consent, lambda edit: plan_keeping(edit, name, request), outside=True)


def plan_keeping(edit: VaultEdit, name: str, request: Request) -> Routed:
    """A `request` with no text keeps the latest wording. It waits again if this is undone."""
    group = _named(edit.vault, name)
    text = request.text or group[-1].text
    here = group[-1].project if re.search(_OF_THIS_PROJECT, text.lower()) else None
    request = admitted(
        replace(
            request,
            text=text,
            as_=request.as_ or "preference",
            project=request.project or here or None,
        )
    )
    incoming = incoming_note(request.text)
    routed = Filing(edit, request, incoming, decide(request, incoming, [])).file()
    for saying in group:
        Sayings(edit.vault.root).save(replace(saying, settled="saved"), edit.changes)
    return routed if routed.outcome == "duplicate" else with_neighbours(edit, routed, request.text)


def dismiss(vault: Vault, name: str, consent: Consent) -> None:
    """For good. Its words are deleted."""
    group = _named(vault, name)
    if not consent.dry_run:
        Sayings(vault.root).dismiss(saying.digest for saying in group)


def _named(vault: Vault, name: str) -> list[Saying]:
    if group := next((g for g in _groups(vault) if name in (saying.id for saying in g)), None):
        return group
    raise AkmError(
        "correction-not-found", f"No correction has the id {name}. See `akm corrections list`."
    )


def _groups(vault: Vault) -> list[list[Saying]]:
    """Sayings of one matter, oldest first."""
    groups, earlier = list[list[Saying]](), Neighbours[tuple[set[str], list[Saying]]]()
    for saying in _heard_sayings(vault):
        own = matter_of(saying.text) | {saying.rule} - {""} or {saying.digest}
        alike = (
            group
            for other, group in earlier.near(own)
            if saying.rule in other
            or (overlap(own, other) >= _ALIKE and _are_one(group[-1], saying))
        )
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(saying)
        earlier.add((own, group), own)
    return groups


def _heard_sayings(vault: Vault) -> list[Saying]:
    """An agent is told only what was typed to its own runtime, and an assistant's profiles nothing."""
    sayings, listener = Sayings(vault.root).all(), vault.listener
    if listener.is_user:
        return sayings
    if listener.in_group or is_assistant(listener.instance):
        return []
    own = (saying for saying in sayings if saying.runtime == listener.instance)
    return [saying for saying in own if listener.hears(Standing(project=saying.project))]


def _are_one(a: Saying, b: Saying) -> bool:
    return not disagreement(a.text, b.text) and not swaps_a_word(a.text, b.text)


def _count(group: list[Saying]) -> int:
    """A resumed session copies its past, with the same times."""
    return len(
        {(saying.runtime, saying.text, moment) for saying in group for moment in saying.times}
    )


def _id(group: list[Saying]) -> str:
    return group[0].id
