"""`akm review`: one queue of all that needs a person, most valuable first."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import chain
from typing import get_args

from akm.changes.transaction import Consent
from akm.display import command
from akm.learnback import corrections
from akm.review import audiences, misleading, undecided, upkeep
from akm.review.items import Action, Item, Kind
from akm.secrets import mask
from akm.text.remark import without_remarks
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit
from akm.vault.layers import is_live
from akm.vault.set_aside import FOR_GOOD, keys_set_aside, set_aside
from akm.vault.vault import Vault

KINDS: tuple[Kind, ...] = get_args(Kind)
LATER, DISMISS = "l", "d"
LATER_DAYS = 14
_LINES, _CHARACTERS = 10, 1200


def queue(vault: Vault, kinds: Collection[Kind] = KINDS) -> list[Item]:
    """A note comes up once, for its best reason."""
    catalog, hidden = Catalog(vault), keys_set_aside(vault)
    memos = [memo for memo in fresh_memos(vault).all() if is_live(memo.path)]
    finders: dict[Kind, Callable[[], Iterable[Item]]] = {
        "proposal": lambda: audiences.proposals(catalog),
        "conflict": lambda: misleading.conflicts(catalog, memos),
        "correction": lambda: chain(
            undecided.proposed_guards(catalog), undecided.waiting_corrections(vault)
        ),
        "stale": lambda: misleading.stale(catalog, memos),
        "inbox": lambda: undecided.inbox(vault),
        "outside": lambda: audiences.from_outside(catalog, memos),
        "kept": lambda: audiences.kept_back(catalog, memos),
        "pin": lambda: upkeep.pins(catalog, memos),
        "unverified": lambda: upkeep.unverified(catalog),
        "uncompiled": lambda: upkeep.waiting_sources(catalog),
        "unused": lambda: upkeep.unused(catalog, memos),
    }
    found: dict[str, Item] = {}
    for item in (item for kind in KINDS if kind in kinds for item in finders[kind]()):
        if item.key not in hidden:
            is_own = item.kind == "correction" or item.subject.startswith(f"{item.path}:")
            found.setdefault(item.subject if is_own else f"{item.path} {item.item}", item)
    return [_completed(item, vault) for item in found.values()]


def urgent(vault: Vault) -> int:
    return sum(
        item.is_urgent
        for item in queue(vault, ("proposal", "conflict", "correction", "stale", "inbox"))
    )


def _completed(item: Item, vault: Vault) -> Item:
    """Any item can be put off, or dismissed."""

    def hiding(key: str, label: str, option: str, until: str) -> Action:
        def plan(edit: VaultEdit) -> None:
            set_aside(edit, [item.key], until)

        return Action(key, label, command("review", option, item.id), plan)

    later = hiding(LATER, "later", "--later", str(date.today() + timedelta(LATER_DAYS)))
    never = hiding(DISMISS, "leave it for good", "--dismiss", FOR_GOOD)
    if item.kind == "correction" and " " not in item.subject:  # a guard's subject has two words
        never = never._replace(
            afterwards=partial(corrections.dismiss, vault, item.subject, Consent())
        )
    return replace(
        item,
        text=_excerpt(item.text),
        actions=[never, *item.actions, later]
        if item.suggests_keeping
        else [*item.actions, later, never],
    )


def _excerpt(text: str) -> str:
    whole = [
        line.rstrip()
        for line in without_remarks(mask(text[: 10 * _CHARACTERS])).split("\n")
        if line.strip()
    ]
    shown = "\n".join(whole[:_LINES])[:_CHARACTERS]
    return shown if shown == "\n".join(whole) else f"{shown} …"
