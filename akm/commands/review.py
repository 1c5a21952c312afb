from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.display import (
    counted,
    style,
)
from akm.errors import AkmError
from akm.parameters import (
    USER,
    Parameter,
)
from akm.review.items import Item, Kind
from akm.review.keys import decide
from akm.review.queue import DISMISS, KINDS, LATER, LATER_DAYS, queue
from akm.review.settling import Decision, settle
from akm.text import gist

_PER_KIND = 20


@dataclass(frozen=True)
class ListedItem:
    id: str
    kind: Kind
    path: str | None
    item: str | None
    text: str
    why: str
    groups: list[str]
    evidence: list[str]
    actions: list[str]


@dataclass(frozen=True)
class Queue:
    items: list[ListedItem]


@dataclass(frozen=True)
class Review(Operation):
    """Go through all that needs you, one key for each.

    akm review
    akm review --kind stale
    """

    kind: Annotated[Kind | None, Parameter(USER, "Only these.")] = None
    later: Annotated[
        tuple[str, ...], Parameter(USER, f"Put this item off for {LATER_DAYS} days.", "ID")
    ] = ()
    dismiss: Annotated[tuple[str, ...], Parameter(USER, "Never list this item again.", "ID")] = ()

    writers = USER
    result = Queue

    def run(self, caller: Caller) -> Reply:
        vault = caller.vault
        named = dict.fromkeys(self.later, LATER) | dict.fromkeys(self.dismiss, DISMISS)
        if named:
            items = [item for kind in KINDS for item in queue(vault, [kind])]
            return _settle(caller, _named(items, named))
        if self.kind:
            items = queue(vault, [self.kind])
            limit = len(items)
        else:
            items = queue(vault, KINDS)
            limit = _PER_KIND
        if items and caller.terminal.interactive and caller.identity.is_person:
            caller.terminal.say(f"{_tally(items)}. Nothing is changed until you finish.")
            return _settle(caller, decide(caller.terminal, items))
        return Reply(_listed(items, limit), Queue(list(map(_as_json, items))))


def _settle(caller: Caller, decisions: list[Decision]) -> Reply:
    result, receipt = settle(caller.vault, decisions, caller.consent)
    lines = [f"Settled {counted(result.settled, 'item')}."]
    lines += [f"Not done: {each}" for each in result.skipped]
    if result.to_run:
        lines.append("Left for you to run:")
        lines += [f"  {each}" for each in result.to_run]
    items = [_as_json(decision.item) for decision in decisions]
    return Reply(lines, (Queue(items), result), receipt)


def _named(items: list[Item], keys: dict[str, str]) -> list[Decision]:
    if unknown := keys.keys() - {item.id for item in items}:
        raise AkmError("usage", f"No item has the id {min(unknown)}. See `akm review --json`.")
    return [
        Decision(item, action)
        for item in items
        for action in item.actions
        if action.key == keys.get(item.id)
    ]


def _as_json(item: Item) -> ListedItem:
    actions = [action.command for action in item.actions]
    return ListedItem(
        item.id,
        item.kind,
        item.path,
        item.item,
        item.text,
        item.why,
        item.groups,
        item.evidence,
        actions,
    )


def _tally(items: list[Item]) -> str:
    kinds = ", ".join(
        f"{count:,} {kind}" for kind, count in Counter(item.kind for item in items).items()
    )
    return f"{counted(len(items), 'item')}: {kinds}"


def _listed(items: list[Item], limit: int) -> Iterator[str]:
    shown = Counter[str]()
    for item in items:
        shown[item.kind] += 1
        if shown[item.kind] <= limit:
            text = gist.shorten(gist.plain(item.text), 160)
            yield f"{item.id} {style(item.kind, fg='cyan')} {style(text, bold=True)}"
            yield f"    why: {item.why}"
            yield f"    {item.actions[0].label}: {item.actions[0].command}"
    if any(count > limit for count in shown.values()):
        yield f"At most {limit} of each kind are shown; --kind has them all."
    yield (
        f"{_tally(items)}. Put one off with `akm review --later ID`, or `--dismiss ID`."
        if items
        else "Nothing waits for you."
    )


COMMAND = Review
