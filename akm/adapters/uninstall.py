"""Taking out all that akm added to a runtime. It needs no vault, which may be gone."""

from collections.abc import Sequence
from pathlib import Path

from akm.adapters import config_keys
from akm.adapters.block import BrokenBlockError, find_block, without_block
from akm.adapters.ledger import Installation, Ledger
from akm.adapters.settings import adopt
from akm.adapters.status import AdapterChange, Target, known_targets, status_of
from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.config import Config, tilde
from akm.runtimes import registry
from akm.text.decoding import lines_with_ends


def uninstall(
    changes: ChangeSet,
    config: Config,
    names: Sequence[str],
    folder: Path | None,
    *,
    everything: bool,
) -> AdapterChange:
    """Without `folder`, the global blocks; with `everything`, those of all projects too."""
    ledger = Ledger.load(changes)
    folder = folder and real(folder)
    targets = [t for t in known_targets(config, ledger, names) if everything or t.folder == folder]
    if folder:
        targets += [
            t for r in registry.select(config, names) if (t := Target(r, folder)) not in targets
        ]
    changes.summary = f"Uninstall adapters: {', '.join(t.runtime.label for t in targets)}"
    for target in (target for target in targets if not target.folder):
        adopt(target.runtime, changes, ledger, status_of(target, changes, ledger).orphaned_root)
    places = [(t, t.own_files(changes, ledger), t.recorded(ledger)) for t in targets]
    ledger.installations = [
        each for each in ledger.installations if not any(each is record for *_, record in places)
    ]
    for target, paths, record in places:
        for path in paths:
            remove_block(changes, ledger, path)
        extras = [] if target.folder else target.runtime.memory.block_files()
        for path in {*extras, *map(Path, record.files[1:] if record else [])}:
            try:
                remove_block(changes, ledger, path)
            except BrokenBlockError:
                continue
    findings = config_keys.reconcile(changes, ledger)
    ledger.release_folders(changes)
    ledger.save(changes)
    return AdapterChange(
        [status_of(target, changes, ledger).report() for target in targets], findings
    )


def remove_block(
    changes: ChangeSet, ledger: Ledger, path: Path, keeper: Installation | None = None
) -> None:
    """Unless an installation other than `keeper` shares the file, as in a project's AGENTS.md."""
    others = (each for each in ledger.installations if each is not keeper)
    if any(real(Path(name)) == real(path) for each in others for name in each.files):
        return
    raw = changes.decoded(path).raw
    if (block := find_block(raw, path)) is None:
        return
    if block.is_edited:
        changes.ask(f"{tilde(path)}:{block.line}: the akm block was edited, and the edit goes too.")
    rest = without_block(raw, path).removesuffix(ledger.seeds.pop(str(real(path)), ""))
    ledger.write(changes, path, rest, ChangeSet.write_raw)


def restore_replaced(changes: ChangeSet) -> None:
    """Put back, last first, the user's text that akm replaced with a block or a pointer."""
    ledger = Ledger.load(changes)
    for each in reversed(ledger.replacements):
        path = Path(each.path)
        raw = changes.decoded(path).raw
        if not changes.exists(path) or (each.now and each.now not in raw):
            continue
        changes.ask(f"{tilde(path)} gets back the text that akm replaced; --no-restore skips that.")
        changes.returning.add(real(path))
        if each.now:
            changes.write_raw(path, raw.replace(each.now, each.was, 1))
        else:
            lines = lines_with_ends(raw)
            if len(lines) < each.line and lines and not lines[-1].endswith(("\n", "\r")):
                lines[-1] += changes.decoded(path).newline
            lines.insert(each.line - 1, each.was)
            changes.write_raw(path, "".join(lines))
    ledger.replacements = []
    ledger.save(changes)
