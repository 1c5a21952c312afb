"""Cues: the words with which a note should come up. Setting one never changes a body."""

import os

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.progress import track, warn
from akm.routing.archive import find_body
from akm.routing.authority import refuse_a_group
from akm.routing.request import CUE_HELP
from akm.runtimes.configs import dig
from akm.secrets import find_secrets, refuse_secrets
from akm.text.remark import as_cue
from akm.vault.audience import Listener
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import MEMORY
from akm.vault.vault import Vault

_BATCH = 25
_TASK = (
    f"Each item is a note that an AI agent keeps for its user. Write a cue for each. {CUE_HELP} "
    'Answer with a JSON list and nothing else, such as [{"id": 0, "when": "…"}].'
)


def without_cue(vault: Vault) -> list[Memo]:
    """Not those that every session has anyway, those from outside, or a line that has no id."""
    return [
        memo
        for memo in sorted(fresh_memos(vault).all(), key=lambda memo: (memo.path, memo.line))
        if not memo.cue
        and memo.kind not in ("pin", "outside", "handoff")
        and (memo.item or not memo.line)
        and not memo.path.startswith(MEMORY)
        and not os.path.isabs(memo.path)
        and memo.origin != "outside"
    ]


def set_one(vault: Vault, reference: str, cue: str, consent: Consent) -> tuple[Address, Receipt]:
    refuse_secrets("the cue", cue)

    def plan(edit: VaultEdit) -> Address:
        address = find_body(edit, reference)
        refuse_a_group(edit, address)
        set_cue(edit, address, cue)
        edit.changes.summary = f"Set the cue of {address}"
        return address

    return edit_vault(vault, consent, plan)


def set_cue(edit: VaultEdit, address: Address, cue: str) -> None:
    if item := edit.note(address.path).item(address.item or ""):
        edit.amend_remark(address.path, item, cue=as_cue(cue))
    else:
        edit.set_fields(address.path, {"akmWhen": as_cue(cue) or None})


def fill(vault: Vault, runtime: str, consent: Consent) -> tuple[int, list[Receipt]]:
    """Each batch is a change of its own, so a run that is stopped goes on where it was."""
    from akm.runtimes.asking import ask_for_list
    from akm.runtimes.registry import askable

    asking = askable(runtime)
    memos = without_cue(vault.heard_by(Listener(asking.runtime.label)))  # only what it may hear
    batches = [memos[start : start + _BATCH] for start in range(0, len(memos), _BATCH)]
    filled, receipts = 0, []
    for batch in track(
        batches[:1] if consent.dry_run else batches, "Writing cues, in batches", least=2
    ):
        try:
            rows = ask_for_list(asking, _TASK, [memo.text for memo in batch])
        except AkmError as error:
            if not filled:
                raise
            warn(f"{error.message}. Run it again to go on from here.")
            break
        answers = ((dig(row, "id"), dig(row, "when")) for row in rows)
        cues = {
            batch[n]: cue
            for n, cue in answers
            if type(n) is int and 0 <= n < len(batch) and isinstance(cue, str)
        }
        count, receipt = _set_all(vault, cues, consent)
        filled += count
        receipts.append(receipt)
    return filled, receipts


def _set_all(vault: Vault, cues: dict[Memo, str], consent: Consent) -> tuple[int, Receipt]:
    def plan(edit: VaultEdit) -> int:
        count = 0
        for memo, cue in cues.items():
            note = edit.note(memo.path)
            is_there = (
                note.item(memo.item) if memo.item else note.header.end and not note.header.problem
            )
            if is_there and as_cue(cue) and not note.secrets and not find_secrets(cue):
                set_cue(edit, Address.of_item(memo.path, memo.item), cue)
                count += 1
        edit.changes.summary = f"Write {count} cues"
        return count

    return edit_vault(vault, consent, plan)
