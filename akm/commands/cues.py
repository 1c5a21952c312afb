from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.results import NotePlace
from akm.changes.transaction import Receipt
from akm.display import counted
from akm.parameters import ANYONE, USER, Parameter
from akm.routing import cues
from akm.routing.request import CUE_HELP
from akm.tasks.held_back import NotSent
from akm.text import gist

_SHOWN = 40
_TEXT_WIDTH = 200


@dataclass(frozen=True)
class NoteWithoutCue:
    path: str
    item: str | None
    text: str


@dataclass(frozen=True)
class NotesWithoutCue:
    notes: list[NoteWithoutCue]


@dataclass(frozen=True)
class Filled:
    """How many cues were written, how many are still missing, and the changes that wrote them."""

    filled: int
    left: int
    changes: list[str]


@dataclass(frozen=True)
class ListCues(Operation):
    """List the notes and items that have no cue."""

    callers = ANYONE
    result = NotesWithoutCue

    def run(self, caller: Caller) -> Reply:
        from akm.review.queue import waiting

        proposals = waiting(caller.vault, ["cue"])
        notes = [NoteWithoutCue(each.path or "", each.item, each.text) for each in proposals]
        lines = [
            f"{each.subject}  {gist.shorten(each.text, _TEXT_WIDTH)}" for each in proposals[:_SHOWN]
        ]
        if len(notes) > _SHOWN:
            lines.append(f"… and {len(notes) - _SHOWN:,} more")
        return Reply(lines or ["Every note has a cue."], NotesWithoutCue(notes))


@dataclass(frozen=True)
class SetCue(Operation):
    """Set the cue of a note or an item."""

    note: Annotated[str, Parameter(ANYONE, "A path, a stem or stem#^id.", form="argument")]
    text: Annotated[str, Parameter(ANYONE, CUE_HELP, form="argument")]

    callers = ANYONE
    writers = ANYONE
    result = (NotePlace, Receipt)

    def run(self, caller: Caller) -> Reply:
        address, receipt = cues.set_one(caller.vault, self.note, self.text, caller.consent)
        return Reply([f"Set the cue of {address}"], NotePlace(address.path, address.item), receipt)


@dataclass(frozen=True)
class FillCues(Operation):
    """Have your runtime write the cues that are missing. Run it again to go on."""

    ask: Annotated[str, Parameter(USER, "The runtime to ask.", "RUNTIME")]

    callers = USER
    writers = USER
    result = (Filled, NotSent)

    def run(self, caller: Caller) -> Reply:
        from akm.routing.cue_filling import fill_cues

        cued = fill_cues(caller.vault, self.ask, caller.consent)
        left = len(cues.without_cue(caller.vault))
        changes = [receipt.change for receipt in cued.receipts if receipt.change]
        last_receipt = next(reversed(cued.receipts), None)
        line = f"Wrote {counted(cued.count, 'cue')}; {left:,} missing."
        result = (Filled(cued.count, left, changes), NotSent(cued.held_back))
        return Reply([line], result, last_receipt)


COMMAND = Group(
    """Give notes the words with which they should come up.

    akm cues list
    akm cues set release "ship, deploy, new version, 배포, 릴리스"
    akm cues fill --ask claude-code
    """,
    {"list": ListCues, "set": SetCue, "fill": FillCues},
)
