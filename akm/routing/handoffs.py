"""Handoffs: what one session leaves for the next in the same project, until it is done."""

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.routing.archive import find_movable
from akm.routing.authority import refuse_a_group
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS
from akm.vault.naming import project_key
from akm.vault.vault import Vault


def open_handoffs(vault: Vault, project: str | None) -> list[Memo]:
    """Lists the open handoffs, newest first. With no project named, it lists all that the vault's listener may hear."""
    memos = fresh_memos(vault, LAYERS["action"].folder).all()
    found = (memo for memo in memos if memo.kind == "handoff" and memo.status != "done")
    own = (memo for memo in found if not project or memo.project == project_key(project))
    return sorted(own, key=lambda memo: (memo.date, memo.path), reverse=True)


def mark_done(vault: Vault, reference: str, consent: Consent) -> tuple[str, Receipt]:
    """Marks a handoff as done, as one change."""
    return edit_vault(vault, consent, lambda edit: finish(edit, reference))


def finish(edit: VaultEdit, reference: str) -> str:
    """Plans to mark a handoff as done, and returns its path."""
    note = edit.note(find_movable(edit, reference).path)
    if note.get("akmType") != "handoff":
        raise AkmError("not-a-handoff", f"{note.path} is no handoff. See `akm handoff list`.")
    refuse_a_group(edit, Address(note.path))
    if note.get("akmStatus") != "done":
        edit.set_fields(note.path, {"akmStatus": "done", "date modified": edit.today})
        edit.log("Finished a handoff", Address(note.path))
    return note.path
