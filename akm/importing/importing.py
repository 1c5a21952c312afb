"""`akm import`: one plan, one approval, one change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.adapters.vaults import runtimes_of
from akm.changes.changeset import ChangeSet
from akm.changes.files import Files, real
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import expand, tilde
from akm.errors import AkmError
from akm.importing.choices import Choices
from akm.importing.entries import Entry, memory_entries, skill_entries
from akm.importing.folder import FolderImport
from akm.importing.memory import MemoryImport
from akm.importing.notes_folder import Folder
from akm.importing.originals import archive_logs, settle_originals
from akm.importing.plan import Plan
from akm.importing.standing import of_folder
from akm.routing.ask import Asker
from akm.runtimes import registry
from akm.runtimes.runtime import Runtime
from akm.store import records
from akm.store.lookups import approved_folders
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Source:
    runtimes: list[Runtime]
    folder: Folder | None = None


def source_named(vault: Vault, names: Sequence[str]) -> Source:
    """Runtimes, a workspace or one folder of notes. With no name, every runtime that is present."""
    everything = registry.all_runtimes()
    if all(any(registry.is_named(runtime, name) for runtime in everything) for name in names):
        return Source(runtimes_of(vault, names))
    folder = real(expand(names[0]))
    if len(names) > 1 or not folder.is_dir():
        known = ", ".join(runtime.label for runtime in everything)
        raise AkmError("source-unknown", f"Name one folder, or runtimes from {known}.")
    if folder.is_relative_to(vault.root) or vault.root.is_relative_to(folder):
        raise AkmError(
            "source-unknown", f"{folder} and the vault overlap. Name a folder beside it."
        )
    runtime = registry.at_folder(folder)
    if runtime in everything and runtime:
        return Source(runtimes_of(vault, [runtime.full_name]))
    return Source([runtime]) if runtime else Source([], Folder(folder))


def import_from(
    vault: Vault,
    source: Source,
    choices: Choices,
    consent: Consent,
    *,
    asker: Asker | None = None,
    leave_pointers: bool = False,
    logs: bool = False,
    mapped: Sequence[str] = (),
) -> tuple[Plan, Receipt]:

    def plan(edit: VaultEdit) -> Plan:
        record = ImportRecord.load(edit.changes, vault.root)
        job: FolderImport | MemoryImport
        if source.folder:
            standing = of_folder(source.folder.root, choices)
            job = FolderImport(edit, record, source.folder, standing, asker, mapped)
            job.run()
        else:
            job = MemoryImport(edit, record, choices, asker)
            job.run(entries_in(source, edit.changes))
            settle_originals(job, leave_pointers=leave_pointers)
            if logs:
                archive_logs(job)
        if unknown := {*choices.keep_native, *choices.take} - {
            line.id for line in job.plan.entries
        }:
            raise AkmError("usage", f"The plan has no entry {min(unknown)}. See it with --dry-run.")
        record.save(edit.changes, vault.root)
        origin = (
            source.folder.root.name
            if source.folder
            else ", ".join(r.label for r in source.runtimes)
        )
        edit.changes.summary = f"Import from {origin}"
        edit.changes.ask(" ".join([f"Import {job.plan.summary()}", *job.plan.held_back()]))
        return job.plan

    return edit_vault(vault, consent, plan, outside=True)


def read_in_place(
    vault: Vault, source: Source, consent: Consent, *, approve: bool
) -> tuple[Plan, Receipt]:
    """Nothing is copied. The folder is named in the state folder, which no agent can write."""
    if (folder := source.folder) is None:
        raise AkmError(
            "usage", "--in-place takes a folder of notes, not a runtime or its workspace."
        )

    def plan(changes: ChangeSet) -> Plan:
        key = records.key_of(vault.root)
        known = records.folders_in_place().read(changes)
        known[key] = sorted({*known.get(key, []), str(folder.root)})
        records.folders_in_place().write(known, changes)
        changes.summary = f"Read {tilde(folder.root)} in place"
        changes.ask(
            f"Agents can search, recall and read the {len(folder.notes()):,} notes in {tilde(folder.root)}."
        )
        if approve:
            approved = sorted({*approved_folders(), str(folder.root)})
            records.approved_folders().write({"folders": approved}, changes)
        return Plan()

    return transact(plan, consent)


def stage_new_entries(vault: Vault) -> None:
    """For the scheduled run: to the inbox only, where nothing is read at start."""
    import_from(vault, Source(runtimes_of(vault)), Choices(staging=True), Consent(yes=True))


def entries_in(source: Source, files: Files) -> list[Entry]:
    """A folder of skills that several runtimes read counts once."""
    found = (
        e for r in source.runtimes for e in (*memory_entries(r, files), *skill_entries(r, files))
    )
    firsts: dict[tuple[Path, int], Entry] = {}
    for entry in found:
        firsts.setdefault((real(entry.file.path), entry.passage.line), entry)
    return list(firsts.values())
