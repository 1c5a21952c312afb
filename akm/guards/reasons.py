"""Whether a session may be told a guard's note. The guard itself holds in every session."""

from akm.store.records import Guard
from akm.vault.audience import MINE, THE_USER, Listener, Standing
from akm.vault.cache.memos import Memos


def may_quote(guard: Guard, listener: Listener, memos: Memos | None) -> bool:
    """Goes by the note as it is now. Where that has gone, goes by the note as it was approved."""
    path = guard["note"].partition("#")[0]
    now = memos.heard_by(THE_USER).of_note(path) if memos else []
    audiences = {memo.audience for memo in now} or {guard.get("audience", MINE)}
    return all(listener.hears(Standing(audience=audience)) for audience in audiences)
