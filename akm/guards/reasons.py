"""Whether a session may be told a guard's note. The guard itself holds in every session."""

from akm.store.records import Guard
from akm.vault.audience import MINE, THE_USER, Listener, Standing
from akm.vault.cache.memos import Memos


def may_quote(guard: Guard, listener: Listener, memos: Memos | None) -> bool:
    """Says whether a listener may hear a guard's note.

    The note's audience today decides. If the note is gone, its audience at the approval does.
    """
    audiences = set()
    if memos:
        path = path_of(guard)
        audiences = {memo.audience for memo in memos.heard_by(THE_USER).of_note(path)}
    if not audiences:
        audiences = {guard.get("audience", MINE)}
    return all(listener.hears(Standing(audience=audience)) for audience in audiences)


def path_of(guard: Guard) -> str:
    """Gives the path of a guard's note, without the id of an item."""
    return guard["note"].partition("#")[0]
