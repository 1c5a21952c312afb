"""`akm import`: one plan, one approval, one change."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.changes.files import DISK, Files, real
from akm.changes.transaction import Consent, Receipt
from akm.config import expand
from akm.errors import AkmError
from akm.importing.entries import Entry, memory_entries, skill_entries
from akm.importing.folder import Folder, FolderImport
from akm.importing.memory import Choices, MemoryImport, guess_for
from akm.importing.originals import archive_logs, settle_originals
from akm.importing.plan import Plan
from akm.routing.ask import Asker
from akm.routing.header import incoming_note
from akm.runtimes import registry
from akm.runtimes.runtime import Runtime
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.lists import EXAMPLES
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Source:
    runtimes: list[Runtime]
    folder: Folder | None = None


def source_named(vault: Vault, names: Sequence[str]) -> Source:
    """Runtimes, a workspace or one folder of notes. With no name, every runtime that is present."""
    everything = registry.all_runtimes()
    if all(any(registry.is_named(runtime, name) for runtime in everything) for name in names):
        return Source(registry.select(vault.config, names))
    folder = real(expand(names[0]))
    if len(names) > 1 or not folder.is_dir():
        known = ", ".join(runtime.label for runtime in everything)
        raise AkmError("source-unknown", f"Name one folder, or runtimes from {known}.")
    if folder.is_relative_to(vault.root) or vault.root.is_relative_to(folder):
        raise AkmError(
            "source-unknown", f"{folder} and the vault overlap. Name a folder beside it."
        )
    runtime = registry.at_folder(folder)
    return Source([runtime]) if runtime else Source([], Folder(folder))


def unsure_texts(vault: Vault, source: Source) -> list[str]:
    """What `--ask` is to be asked, before any lock is taken."""
    files, examples = DISK, vault.read(EXAMPLES).text
    known = set(ImportRecord.load(files, vault.root).imported)
    entries = (e for e in _entries(source, files) if e.key not in known and e.is_importable)
    texts = [entry.in_context for entry in entries if guess_for(entry, examples).kind is None]
    for name in source.folder.notes() if source.folder else []:
        with suppress(AkmError, OSError):
            if (
                source.folder
                and source.folder.decision(text := source.folder.text(name), examples).kind is None
            ):
                texts.append(incoming_note(text).body)
    return texts


def import_from(
    vault: Vault,
    source: Source,
    choices: Choices,
    consent: Consent,
    *,
    asker: Asker | None = None,
    leave_pointers: bool = False,
    logs: bool = False,
) -> tuple[Plan, Receipt]:
    settle = asker.answered if asker else None

    def plan(edit: VaultEdit) -> Plan:
        record = ImportRecord.load(edit.changes, vault.root)
        job: FolderImport | MemoryImport
        if source.folder:
            job = FolderImport(edit, record, source.folder, settle)
            job.run()
        else:
            job = MemoryImport(edit, record, choices, settle)
            job.run(_entries(source, edit.changes))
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
        edit.changes.ask(f"Import {job.plan.summary()}")
        return job.plan

    return edit_vault(vault, consent, plan, outside=True)


def stage_new_entries(vault: Vault) -> None:
    """For the scheduled run: to the inbox only, where nothing is read at start."""
    import_from(
        vault, Source(registry.select(vault.config)), Choices(staging=True), Consent(yes=True)
    )


def _entries(source: Source, files: Files) -> list[Entry]:
    """A folder of skills that several runtimes read counts once."""
    found = (
        e for r in source.runtimes for e in (*memory_entries(r, files), *skill_entries(r, files))
    )
    firsts: dict[tuple[Path, int], Entry] = {}
    for entry in found:
        firsts.setdefault((real(entry.file.path), entry.passage.line), entry)
    return list(firsts.values())
