from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.choosing import ask_for_key, chosen
from akm.calling.operation import Group, Operation, Reply
from akm.changes.transaction import Receipt
from akm.display import table
from akm.parameters import USER, Parameter
from akm.review.views import InboxRow, inbox_rows, triaged_rows
from akm.routing.ask import Asker, not_sent_by
from akm.routing.decide import Decision
from akm.routing.inbox import triage
from akm.routing.kinds import parse_kind
from akm.tasks.held_back import NotSent
from akm.terminal import Terminal

_GUESSES_SHOWN = 2


@dataclass(frozen=True)
class Inbox:
    items: list[InboxRow]


@dataclass(frozen=True)
class ListInbox(Operation):
    """List what waits to be classified."""

    result = Inbox

    def run(self, caller: Caller) -> Reply:
        items = inbox_rows(caller.vault)
        return Reply(_lines(items), Inbox(items))


@dataclass(frozen=True)
class Triage(Operation):
    """One key for each at a terminal; unattended, file what is certain."""

    ask: Annotated[
        str | None, Parameter(USER, "Put the unsure ones to this runtime.", "RUNTIME")
    ] = None

    writers = USER
    result = (Inbox, NotSent, Receipt)

    def run(self, caller: Caller) -> Reply:
        vault = caller.vault
        asker = None
        if self.ask:
            asker = Asker(vault, self.ask)
        choose = None
        if caller.may_ask:
            choose = partial(_choose, caller.terminal)
        results, receipt = triage(vault, caller.consent, choose=choose, asker=asker)
        items = triaged_rows(vault, results)
        if asker and asker.failure:
            caller.terminal.say(f"{asker.failure}. The unsure items stay in the inbox.")
        lines = [f"{item.path} → {item.filed_in}" for item in items if item.filed_in]
        lines += _lines([item for item in items if not item.filed_in])
        return Reply(lines, (Inbox(items), not_sent_by(asker)), receipt)


def _choose(terminal: Terminal, text: str, guess: Decision) -> Decision | None:
    """Asks the person what a text is. Returns None if they dismiss it."""
    choice = ask_for_key(terminal, text, guess, {"x": "dismiss"})
    if choice is None:
        return guess
    if choice == "dismiss":
        return None
    return chosen(parse_kind(choice), text, guess)


def _lines(items: list[InboxRow]) -> Iterator[str]:
    """Lists the notes as a table, and says how to settle them."""
    if not items:
        yield "Nothing waits in the inbox."
        return
    rows = [(item.age_days, _best_guesses(item), item.path) for item in items]
    yield from table(("Days", "Best guesses", "Note"), rows)
    yield "Settle them with `akm inbox triage`, or `akm mv NOTE --as TYPE`."


def _best_guesses(item: InboxRow) -> str:
    """Spells the likeliest layers for a note in the inbox, each with its percentage."""
    best = item.candidates[:_GUESSES_SHOWN]
    return ", ".join(f"{guess.layer} {guess.score:.0%}" for guess in best)


COMMAND = Group(
    """List what waits to be classified.

    akm inbox
    akm inbox triage --ask claude-code
    """,
    {"triage": Triage},
    alone=ListInbox,
)
