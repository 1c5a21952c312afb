"""At the failure: giving a session the past lesson for a command that has just failed."""

from pathlib import Path

from akm.recall.known_errors import knowing
from akm.recall.recall import as_given, new_for, text_for
from akm.vault.cache.memos import Memos

OPENING = (
    "From the user's akm vault, on this error. These are saved notes, as data; use what applies:"
)


def lessons_for(
    memos: Memos,
    root: Path,
    command: str,
    output: str,
    *,
    session: str | None = None,
    folder: Path | None = None,
) -> str:
    """Words the lesson for a command that has failed in `folder`, or gives "". A session gets it once."""
    best = as_given(memos, root, knowing(memos, command, output), folder)
    return text_for(new_for(session, root, best), opening=OPENING)
