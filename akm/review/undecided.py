"""What has come in, and is not in effect before the user decides: the inbox, corrections and guards."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from akm.display import command, counted
from akm.errors import AkmError
from akm.guards.enforcing import plan_approval
from akm.guards.states import GuardState, guard_states
from akm.learnback import corrections
from akm.review.audiences import quoted
from akm.review.items import Action, Item, archiving
from akm.routing.archive import find_movable
from akm.routing.classifier import DISCARD
from akm.routing.inbox import can_be_filed, guessed_in
from akm.routing.kinds import KEYS, parse_kind
from akm.routing.move import move_one
from akm.routing.request import Request
from akm.text.similarity import body_key
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit
from akm.vault.layers import INBOX_DAYS
from akm.vault.note import Note, is_conflict_copy
from akm.vault.vault import Vault
from akm.vault.waiting import REPLACES


def inbox(vault: Vault) -> Iterator[Item]:
    for waiting, note, guess in guessed_in(vault):
        if is_conflict_copy(note.path) or note.get(REPLACES):
            continue
        likely = [candidate.layer for candidate in guess.candidates]
        actions = sorted(
            (_filing(note.path, key, name) for key, name in KEYS.items() if can_be_filed(note)),
            key=lambda action: [*likely, KEYS[action.key]].index(KEYS[action.key]),
        )
        guesses = ", ".join(
            f"{each.layer} {each.score:.0%}" for each in guess.candidates if each.layer != DISCARD
        )
        why = f"akm is not sure what it is: {guesses or 'it has no guess'}"
        why += f". It has waited for {counted(waiting.age_days, 'day')}" if waiting.age_days else ""
        why = why if actions else "it is empty, or holds a secret to take out"
        if rival := note.get("akmDisagreesWith"):
            why = f"it seems to disagree with {quoted(Catalog(vault), rival)}"
        yield Item(
            "inbox",
            note.path,
            note.path,
            None,
            note.body,
            why,
            [*actions, archiving(note.path)],
            [*(f"guessed as {KEYS[each.key]}" for each in actions[:1]), *_origin(note)],
            is_urgent=waiting.age_days > INBOX_DAYS,
            evidence=note.get_list("akmOrigins"),
        )


def waiting_corrections(vault: Vault) -> Iterator[Item]:
    for each in corrections.waiting(vault):
        why = f"you said this {'once' if each.count == 1 else f'{each.count} times'} ({', '.join(each.runtimes)})"
        actions = [
            _keeping(each.id, "y", None),
            *([_keeping(each.id, "p", each.project)] if each.project else []),
        ]
        if each.known:
            why += f". {each.known} says it already" + (
                f", but {each.remedy}" if each.remedy else ""
            )
            actions = [Action("o", "read the rule", command("show", each.known))]
        path, _, item = (each.known or "").partition("#^")
        groups = [f"said to {' and '.join(each.runtimes)}"]
        yield Item(
            "correction",
            each.id,
            path or None,
            item or None,
            each.text,
            why,
            actions,
            groups,
            is_urgent=True,
            evidence=[f"said last on {each.last}, to {' and '.join(each.runtimes)}"],
        )


def proposed_guards(catalog: Catalog) -> Iterator[Item]:
    """In no group: each is to be read before it can block."""
    waiting = sorted(
        (g for g in guard_states(catalog) if g.state != "approved"), key=lambda g: g.note
    )
    for name, own in groupby(waiting, key=lambda guard: guard.note):
        guards, (path, _, item) = list(own), name.partition("#^")
        what = "; ".join(f"{g.state}: {g.effect} the {g.kind} `{g.pattern}`" for g in guards)
        approval = Action(
            "y", "approve that", command("guard", "approve", name), partial(_approve, name, guards)
        )
        subject = f"{name} {body_key(what)[:8]}"
        yield Item(
            "correction",
            subject,
            path,
            item or None,
            guards[-1].text,
            f"a guard waits for you. {what}",
            [approval],
            is_urgent=True,
        )


def _approve(name: str, shown: list[GuardState], edit: VaultEdit) -> None:
    if [g for g in guard_states(edit.catalog) if g.note == name and g.state != "approved"] != shown:
        raise AkmError("changed", "its guards have changed since they were shown")
    plan_approval(edit, name)


def _keeping(name: str, key: str, project: str | None) -> Action:
    words = ("corrections", "keep", name, *(("--project", project) if project else ()))
    label = f"keep it for {project}" if project else "keep it as a preference"
    return Action(
        key,
        label,
        command(*words),
        partial(corrections.plan_keeping, name=name, request=Request("", project=project)),
    )


def _filing(path: str, key: str, name: str) -> Action:
    def plan(edit: VaultEdit) -> None:
        move_one(edit, find_movable(edit, path), kind=parse_kind(name))

    return Action(key, name.removeprefix("operational-"), command("mv", path, "--as", name), plan)


def _origin(note: Note) -> list[str]:
    origins = (re.sub(r":\d+$", "", origin) for origin in note.get_list("akmOrigins"))
    return [f"from {origin}" for origin in (*origins, note.get("akmBy")) if origin][:1]
