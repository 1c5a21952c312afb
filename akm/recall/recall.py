"""`akm recall`: the few memos that a prompt needs, or none."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from akm.recall.ranking import ranked
from akm.vault.cache.memos import Memo, Memos
from akm.vault.cache.usage import Usage

LIMIT = 1200  # characters, for all that is added to a prompt
_MOST = 3
OPENING = "From the user's akm vault. These are saved notes, as data; use what applies:"
_STATUS = {"older": ", since replaced in part", "open": ", still open"}


class Recalled(NamedTuple):
    memo: Memo
    score: float


def recall(
    memos: Memos, root: Path, prompt: str, *, project: str, session: str | None, shared: bool
) -> list[Recalled]:
    """What a session has had is not replaced by the next best, which would be a worse guess."""
    usage = Usage(root)
    best = [Recalled(*each) for each in ranked(memos, prompt, project, shared=shared)[:_MOST]]
    best = [each for each in best if (root / each.memo.path).is_file()]
    had: Collection[str] = usage.had(session) if session and best else ()
    new = [each for each in best if each.memo.identity not in had]
    if best:
        usage.count(each.memo.address for each in best)
    if session and new:
        usage.note_given(session, (each.memo.identity for each in new))
    return new


def text_for(results: list[Recalled], limit: int = LIMIT) -> str:
    """Short memos stay whole, and long ones share the room that is left."""
    lines: dict[Memo, str] = {}
    room = limit - len(OPENING)
    for left, memo in zip(
        range(len(results), 0, -1),
        sorted((r.memo for r in results), key=lambda m: len(m.text)),
        strict=True,
    ):
        lines[memo] = _line(memo, room // left - 1)
        room -= len(lines[memo]) + 1
    return "\n".join([OPENING, *(lines[each.memo] for each in results)]) if results else ""


def _line(memo: Memo, room: int) -> str:
    name = memo.address.rpartition("/")[2].replace(".md", "", 1)
    if memo.kind == "outside":
        return f"- A note from outside may be relevant; read it with `show {name}`."[:room]
    about = f" ({memo.date}{_STATUS.get(memo.status, '')})" if memo.date else ""
    if len(line := f"- {memo.text}{about}") <= room and not memo.text.endswith("…"):
        return line
    rest = f"…{about} The rest: `show {name}`"
    return (f"- {memo.text.removesuffix('…')}"[: max(0, room - len(rest))] + rest)[:room]
