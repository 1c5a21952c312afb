from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.results import NotePath
from akm.calling.views import view
from akm.changes.transaction import Receipt
from akm.display import (
    table,
)
from akm.parameters import (
    ANYONE,
    Parameter,
)
from akm.routing.handoffs import mark_done, open_handoffs
from akm.text import gist

_TEXT_WIDTH = 60


@dataclass(frozen=True)
class Handoff:
    path: str
    project: str | None
    by: str | None
    date: str


@dataclass(frozen=True)
class OpenHandoffs:
    open: list[Handoff]


@dataclass(frozen=True)
class ListHandoffs(Operation):
    """List the handoffs that are open."""

    project: Annotated[str | None, Parameter(ANYONE, "Only this project's.", "NAME")] = None

    callers = ANYONE
    result = OpenHandoffs

    def run(self, caller: Caller) -> Reply:
        handoffs = []
        rows = []
        for memo in open_handoffs(view(caller, self.project), self.project):
            handoff = Handoff(memo.path, memo.project or None, memo.by or None, memo.date)
            handoffs.append(handoff)
            says = gist.shorten(memo.text, _TEXT_WIDTH)
            rows.append((handoff.date, handoff.project, handoff.by, handoff.path, says))
        if not handoffs:
            return Reply(["No handoff is open."], OpenHandoffs([]))
        lines = table(("Date", "Project", "By", "Handoff", "Says"), rows)
        return Reply(lines, OpenHandoffs(handoffs))


@dataclass(frozen=True)
class FinishHandoff(Operation):
    """Mark a handoff as done, so that no session starts with it any more."""

    note: Annotated[str, Parameter(ANYONE, "The handoff that is done.", form="argument")]

    callers = ANYONE
    writers = ANYONE
    result = (NotePath, Receipt)

    def run(self, caller: Caller) -> Reply:
        path, receipt = mark_done(caller.vault, self.note, caller.consent)
        return Reply([f"Done: {path}"], NotePath(path), receipt)


COMMAND = Group(
    """See and finish what one session has left for the next.

    akm route --as handoff "Refunds are half done. Next: the retry key."
    akm handoff list
    akm handoff done refunds-are-half-done
    """,
    {"list": ListHandoffs, "done": FinishHandoff},
)
