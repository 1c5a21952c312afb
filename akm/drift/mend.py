"""`akm audit --fix`: restore blocks, repoint links, replace exact copies. All behind one approval."""

from akm.adapters import config_keys
from akm.adapters.install import Options, put
from akm.adapters.ledger import Ledger
from akm.adapters.native import leave_pointer
from akm.adapters.seen import Seen
from akm.changes.transaction import Consent, Receipt
from akm.drift.audit import PARTS, neighbours_of, standings_for
from akm.drift.blocks import check_adapter
from akm.drift.copies import find_copies
from akm.drift.native import NativeText, native_texts
from akm.drift.pointers import dead_pointers, repointed
from akm.intake.triggers import refresh_triggers
from akm.validation.repair import repair
from akm.validation.validate import check_vault
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import MEMORY
from akm.vault.vault import Vault


def mend(vault: Vault, consent: Consent) -> Receipt:
    def plan(edit: VaultEdit) -> None:
        changes, ledger = edit.changes, Ledger.load(edit.changes)
        changes.summary = "Mend what audit found"
        changes.ask("audit --fix makes these changes. Files outside the vault are backed up first.")
        repair(edit, check_vault(edit.catalog))
        for path in (p for p in edit.catalog.listing.notes if p.startswith(MEMORY)):
            text = edit.text(path)
            edit.write(path, repointed(text, dead_pointers(edit.catalog, text)))

        standings = standings_for(changes, ledger)
        natives = native_texts(vault, [standing.target for standing in standings], changes)
        for native in (native for native in natives if native.file.writable and native.text):
            _mend_native(edit, ledger, native, natives)
        for standing in standings:
            if (
                standing.target.runtime.is_present()
                and not standing.broken
                and any(check_adapter(vault, standing, changes))
            ):
                put(changes, ledger, vault, standing.target, Options())
        config_keys.reconcile(changes, ledger)
        refresh_triggers(edit, ledger)
        ledger.save(changes)

    return edit_vault(vault, consent, plan, *PARTS, outside=True)[1]


def _mend_native(
    edit: VaultEdit, ledger: Ledger, native: NativeText, natives: list[NativeText]
) -> None:
    changes, file = edit.changes, native.file
    kept = set(Seen.load(changes, edit.vault.root).kept)
    for copy in reversed(find_copies(edit.catalog, native, kept)):
        if copy.exact:
            note = edit.note(copy.body.path)
            item = note.item(copy.body.item or "")
            summary = item.text if item else note.description
            leave_pointer(
                changes, ledger, native.runtime, file, (copy.first, copy.last), copy.body, summary
            )
    text = changes.text(file.path)
    dead = dead_pointers(edit.catalog, native.only_pointers(text), neighbours_of(native, natives))
    if (mended := repointed(text, dead)) != text:
        changes.write_text(file.path, mended)
        changes.locks.update([file.lock] if file.lock else [])
