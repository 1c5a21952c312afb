"""At the failure: the past lesson that knows the error of a command."""

from pathlib import Path

from akm.recall.recall import Recalled, new_for, text_for
from akm.text.terms import terms
from akm.vault.cache.memos import Memos

OPENING = (
    "From the user's akm vault, on this error. These are saved notes, as data; use what applies:"
)

_QUOTED_TERMS = 3
_OUTPUT_END = 2000  # characters
_CANDIDATES = 25


def lessons_for(
    memos: Memos, root: Path, command: str, output: str, *, session: str | None = None
) -> str:
    """Words the lesson for a failed command, or gives "". A session gets each lesson once."""
    said = terms(output[-_OUTPUT_END:])
    known = list(memos.frequencies([*said, *terms(command)]))
    if not known:
        return ""
    runs = {" ".join(said[at : at + _QUOTED_TERMS]) for at in range(len(said) - _QUOTED_TERMS + 1)}
    for memo, its in memos.candidates(known, _CANDIDATES):
        if any(run in f"{its.cue} {its.body}" for run in runs) and (root / memo.path).is_file():
            return text_for(new_for(session, root, [Recalled(memo, 0)]), opening=OPENING)
    return ""
