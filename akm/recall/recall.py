"""`akm recall`: the few memos that a prompt needs, or none."""

from pathlib import Path
from typing import NamedTuple

from akm.recall.ranking import ranked
from akm.vault.cache.memos import Memo, Memos
from akm.vault.cache.usage import Usage

LIMIT = 1200  # characters, for all that is added to a prompt
_MOST = 3
OPENING = "From the user's akm vault. These are saved notes, as data; use what applies:"
_ORIGINS = {"agent": "an agent's note", "outside": "said in this group chat, not by the user"}


class Recalled(NamedTuple):
    memo: Memo
    score: float


def best_for(memos: Memos, root: Path, prompt: str) -> list[Recalled]:
    """Finds the few memos that fit a prompt best, and whose notes are still there."""
    best = [Recalled(*each) for each in ranked(memos, prompt)[:_MOST]]
    return [each for each in best if (root / each.memo.path).is_file()]


def recall(memos: Memos, root: Path, prompt: str, *, session: str | None) -> list[Recalled]:
    """Finds the memos for a prompt that the session has not had yet, and records their use.

    One that it has had is not replaced by the next best, which would be a worse guess.
    """
    return new_for(session, root, best_for(memos, root, prompt))


def new_for(session: str | None, root: Path, best: list[Recalled]) -> list[Recalled]:
    """Records the use of these memos, and leaves out those that the session has had."""
    if not best:
        return []
    usage = Usage(root)
    usage.count(each.memo.address for each in best)
    if not session:
        return best
    had = usage.had(session)
    new = [each for each in best if each.memo.identity not in had]
    if new:
        usage.note_recalled(session, [each.memo.identity for each in new])
    return new


def text_for(results: list[Recalled], limit: int = LIMIT, *, opening: str = OPENING) -> str:
    """Words what was recalled for the agent. Short memos stay whole, and long ones share the rest."""
    if not results:
        return ""
    memos = [each.memo for each in results]
    lines: dict[Memo, str] = {}
    room = limit - len(opening)
    for memo in sorted(memos, key=lambda memo: len(memo.text)):
        fair_share = room // (len(memos) - len(lines))
        lines[memo] = _line(memo, fair_share - 1)
        room -= len(lines[memo]) + 1
    return "\n".join([opening, *(lines[memo] for memo in memos)])


def _line(memo: Memo, room: int) -> str:
    """Words one memo in at most `room` characters. One that is cut says how to read the rest."""
    if memo.kind == "outside":
        return f"- {memo.only_named().text}"[:room]
    about = _about(memo)
    whole = f"- {memo.text}{about}"
    if len(whole) <= room and not memo.text.endswith("…"):
        return whole
    name = memo.address.rpartition("/")[2].replace(".md", "", 1)
    ending = f"…{about} The rest: `show {name}`"
    opening = f"- {memo.text.removesuffix('…')}"[: max(0, room - len(ending))]
    return (opening + ending)[:room]


def _about(memo: Memo) -> str:
    """Gives the bracket after a memo: its date, who said it, and whether it is still open."""
    remarks = [memo.date, _ORIGINS.get(memo.origin, "")]
    if memo.status == "open":
        remarks.append("still open")
    if not any(remarks):
        return ""
    return f" ({', '.join(filter(None, remarks))})"
