"""Cues: the words with which a note should come up. Setting one never changes a body."""

import os

from akm.changes.transaction import Consent, Receipt
from akm.routing.archive import find_body
from akm.routing.authority import refuse_a_group
from akm.secrets import refuse_secrets
from akm.text.remark import as_cue
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import MEMORY
from akm.vault.vault import Vault


def without_cue(vault: Vault) -> list[Memo]:
    """Lists the notes and items that should have a cue and have none, in the order of their files."""
    memos = [memo for memo in fresh_memos(vault).all() if not memo.cue and _takes_a_cue(memo)]
    return sorted(memos, key=lambda memo: (memo.path, memo.line))


def set_one(vault: Vault, reference: str, cue: str, consent: Consent) -> tuple[Address, Receipt]:
    """Sets the cue of the note or item that `reference` names, as a change of its own."""
    refuse_secrets("the cue", cue)

    def plan(edit: VaultEdit) -> Address:
        address = find_body(edit, reference)
        refuse_a_group(edit, address)
        set_cue(edit, address, cue)
        edit.changes.summary = f"Set the cue of {address}"
        return address

    return edit_vault(vault, consent, plan)


def set_cue(edit: VaultEdit, address: Address, cue: str) -> None:
    """Plans a cue into an item's remark, or into a note's header. An empty cue removes the old one."""
    item = edit.note(address.path).item(address.item or "")
    if item:
        edit.amend_remark(address.path, item, cue=as_cue(cue))
    else:
        edit.set_fields(address.path, {"akmWhen": as_cue(cue) or None})


def _takes_a_cue(memo: Memo) -> bool:
    """Says whether a cue would help to recall a memo, and has a place to be stored."""
    is_given_anyway = memo.kind in ("pin", "handoff") or memo.path.startswith(MEMORY)
    is_from_outside = memo.kind == "outside" or memo.origin == "outside"
    is_line_without_id = memo.line and not memo.item
    is_read_in_place = os.path.isabs(memo.path)
    return not (is_given_anyway or is_from_outside or is_line_without_id or is_read_in_place)
