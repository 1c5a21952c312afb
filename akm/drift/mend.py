"""`akm audit --fix`: restore blocks, repoint links, replace exact copies. All behind one approval."""

from dataclasses import replace

from akm.adapters import config_keys
from akm.adapters.import_record import ImportRecord
from akm.adapters.install import Options, plan_block
from akm.adapters.ledger import Ledger
from akm.adapters.session_start import SessionStart
from akm.adapters.skills import refresh_skills
from akm.adapters.stubs import leave_stub
from akm.changes.transaction import Consent, Receipt
from akm.config import tilde
from akm.drift import schedule
from akm.drift.audit import DATABASES, neighbours_of, statuses_for
from akm.drift.blocks import check_adapter
from akm.drift.copies import find_copies
from akm.drift.dead_links import dead_links, repointed
from akm.drift.native import NativeText, native_texts
from akm.progress import warn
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
            edit.write(path, repointed(text, dead_links(edit.catalog, text)))

        statuses = statuses_for(vault, changes, ledger)
        natives = native_texts(vault, [status.target for status in statuses], changes)
        record, start = ImportRecord.load(changes, vault.root), SessionStart(edit, ledger)
        for native in (native for native in natives if native.file.writable and native.text):
            _mend_native(edit, ledger, native, natives, record, start)
        for status in statuses:
            if (
                status.target.runtime.is_present()
                and not status.broken
                and any(check_adapter(vault, status, changes))
            ):
                plan_block(changes, ledger, vault, status.target, Options())
        for skipped in config_keys.reconcile(changes, ledger):
            warn(f"{tilde(skipped.path or '')}: {skipped.message}")
        refresh_skills(edit, ledger)
        ledger.save(changes)

    receipt = edit_vault(vault, consent, plan, *DATABASES, outside=True)[1]
    schedule.mend(consent)
    return receipt


def _mend_native(
    edit: VaultEdit,
    ledger: Ledger,
    native: NativeText,
    natives: list[NativeText],
    record: ImportRecord,
    start: SessionStart,
) -> None:
    changes, file = edit.changes, native.file
    for copy in reversed(find_copies(edit.catalog, native, record)):
        text = "\n".join(native.text.split("\n")[copy.first - 1 : copy.last])
        note = edit.note(copy.body.path)
        on_demand = replace(file, form="whole") if note.layer == "knowledge" else file
        if copy.exact and start.allows_stub(native.runtime, on_demand, text, copy.body):
            item = note.item(copy.body.item or "")
            summary = item.text if item else note.description
            leave_stub(
                changes, ledger, native.runtime, file, (copy.first, copy.last), copy.body, summary
            )
    text = changes.text(file.path)
    dead = dead_links(edit.catalog, native.only_links(text), neighbours_of(native, natives))
    if (mended := repointed(text, dead)) != text:
        changes.write_text(file.path, mended)
        changes.locks.update([file.lock] if file.lock else [])
