"""What an agent may not do to a note: retire, narrow or weaken the user's word or a safety rule."""

from akm.errors import RefusedError
from akm.store.lookups import procedures_with_skills
from akm.text.safety import is_vital
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.memos import memos_in


def may_retire(edit: VaultEdit, address: Address) -> bool:
    """Tells whether the vault's listener may take this body from the sessions that have it now."""
    listener = edit.vault.listener
    if listener.is_user:
        return True
    if not address.item and address.path in procedures_with_skills():
        return False  # the user has approved it as a skill, which an agent's call cannot rewrite
    note = edit.note(address.path)
    if not listener.may_retire(edit.standing(address)):
        return False
    if listener.in_group:  # it is the chat's own
        return True
    memos = [memo for memo, _ in memos_in(note) if address.item in (None, memo.item)]
    rules = [memo for memo in memos if memo.kind in ("preference", "rule", "fact")]
    return not any(is_vital(memo.text) for memo in rules if memo.origin != "outside")


def refuse_unless_may_retire(edit: VaultEdit, address: Address) -> None:
    """Raises an error if only the user, and not this caller, may retire this note or item."""
    if not may_retire(edit, address):
        raise RefusedError(
            "user-only",
            f"{address} is the user's own word, a skill or a safety rule, so only they can do that. "
            "Ask them to run this in a terminal of their own.",
        )


def refuse_a_group(edit: VaultEdit, address: Address) -> None:
    """Raises an error if a group chat tries to change a text that it did not itself teach."""
    listener = edit.vault.listener
    if listener.in_group and not listener.may_retire(edit.standing(address)):
        raise RefusedError(
            "user-only", f"A group chat cannot change {address}. Save the text with route instead."
        )
