from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.views import view
from akm.display import table
from akm.parameters import ANYONE, Parameter
from akm.routing.handoffs import mark_done, open_handoffs
from akm.text import gist


@dataclass(frozen=True)
class ListHandoffs(Operation):
    """List the handoffs that are open."""

    project: Annotated[str | None, Parameter(ANYONE, "Only this project's.", "NAME")] = None

    callers = ANYONE

    def run(self, caller: Caller) -> Reply:
        memos = open_handoffs(view(caller, self.project), self.project)
        rows = [
            (m.date, m.project or None, m.by or None, m.path, gist.shorten(m.text, 60))
            for m in memos
        ]
        found = [
            {"path": m.path, "project": m.project or None, "by": m.by or None, "date": m.date}
            for m in memos
        ]
        lines = (
            table(("Date", "Project", "By", "Handoff", "Says"), rows)
            if rows
            else ["No handoff is open."]
        )
        return Reply(lines, ({"open": found},))


@dataclass(frozen=True)
class FinishHandoff(Operation):
    """Mark a handoff as done, so that no session starts with it any more."""

    note: Annotated[str, Parameter(ANYONE, "The handoff that is done.", form="argument")]

    callers = ANYONE
    writers = ANYONE

    def run(self, caller: Caller) -> Reply:
        path, receipt = mark_done(caller.vault, self.note, caller.consent)
        return Reply([f"Done: {path}"], ({"path": path},), receipt)


COMMAND = Group(
    """See and finish what one session has left for the next.

    akm route --as handoff "Refunds are half done. Next: the retry key."
    akm handoff list
    akm handoff done refunds-are-half-done
    """,
    {"list": ListHandoffs, "done": FinishHandoff},
)
