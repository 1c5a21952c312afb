from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.display import counted
from akm.parameters import ANYONE, USER, Parameter
from akm.routing import cues
from akm.routing.request import CUE_HELP
from akm.text import gist

_SHOWN = 40


@dataclass(frozen=True)
class ListCues(Operation):
    """List the notes and items that have no cue."""

    callers = ANYONE

    def run(self, caller: Caller) -> Reply:
        memos = cues.without_cue(caller.vault)
        lines = [f"{memo.address}  {gist.shorten(memo.text, 200)}" for memo in memos[:_SHOWN]]
        lines += [f"… and {len(memos) - _SHOWN:,} more"] if len(memos) > _SHOWN else []
        notes = [{"path": memo.path, "item": memo.item, "text": memo.text} for memo in memos]
        return Reply(lines or ["Every note has a cue."], ({"notes": notes},))


@dataclass(frozen=True)
class SetCue(Operation):
    """Set the cue of a note or an item."""

    note: Annotated[str, Parameter(ANYONE, "A path, a stem or stem#^id.", form="argument")]
    text: Annotated[str, Parameter(ANYONE, CUE_HELP, form="argument")]

    callers = ANYONE
    writers = ANYONE

    def run(self, caller: Caller) -> Reply:
        address, receipt = cues.set_one(caller.vault, self.note, self.text, caller.consent)
        return Reply(
            [f"Set the cue of {address}"], ({"path": address.path, "item": address.item},), receipt
        )


@dataclass(frozen=True)
class FillCues(Operation):
    """Have your runtime write the cues that are missing. Run it again to go on."""

    ask: Annotated[str, Parameter(USER, "The runtime to ask.", "RUNTIME")]

    callers = USER
    writers = USER

    def run(self, caller: Caller) -> Reply:
        from akm.routing.cue_filling import fill_cues

        cued = fill_cues(caller.vault, self.ask, caller.consent)
        filled = cued.count
        receipts = cued.receipts
        left = len(cues.without_cue(caller.vault))
        result = {
            "filled": filled,
            "left": left,
            "changes": [each.change for each in receipts if each.change],
        }
        return Reply(
            [f"Wrote {counted(filled, 'cue')}; {left:,} missing."],
            (result,),
            receipts[-1] if receipts else None,
        )


COMMAND = Group(
    """Give notes the words with which they should come up.

    akm cues list
    akm cues set release "ship, deploy, new version, 배포, 릴리스"
    akm cues fill --ask claude-code
    """,
    {"list": ListCues, "set": SetCue, "fill": FillCues},
)
