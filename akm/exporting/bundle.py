"""Bringing an export's folder up to date, without touching a file that no export wrote."""

import json
from pathlib import Path

from akm.changes.blob import Blob, digest
from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.changes.journal import Journal
from akm.config import tilde
from akm.errors import RefusedError
from akm.findings import Finding, report

MANIFEST = ".akm-export.json"


def replace_bundle(
    changes: ChangeSet, folder: Path, files: dict[str, bytes | Blob]
) -> list[Finding]:
    """Returns a warning for each file of an earlier export that was edited, and so stays."""
    listed, kept = _listed(changes, folder), []
    for place in sorted(files.keys() | listed.keys()):
        path = folder / place
        if real(path) != path:  # a link, or a name that leads out of the folder
            if place in files:
                raise _in_the_way(path)
            continue
        current = changes.read(path) if place.lower().endswith(".md") else changes.peek(path)
        if digest(current) in (None, digest(files.get(place)), listed.get(place)):
            changes.write(path, files.get(place))
            changes.vacated.update(folder / parent for parent in Path(place).parents[:-1])
        elif place in files:
            raise _in_the_way(path)
        else:
            message = "it is not part of the export any more, and stays because it was edited"
            kept.append(report("export-left", message, path))
    if any(edit.before is not None for edit in changes.edits):
        changes.ask(
            f"Files that an earlier export wrote to {tilde(folder)} are replaced or removed."
        )
    manifest = {place: digest(content) for place, content in sorted(files.items())}
    if (folder / MANIFEST).is_symlink():
        raise _in_the_way(folder / MANIFEST)
    changes.write(folder / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")
    return kept


def _listed(changes: ChangeSet, folder: Path) -> dict[str, str | None]:
    """The digest of each file that an export wrote. For format 1, only the journal knows."""
    if (manifest := changes.read(folder / MANIFEST)) is not None:
        try:
            listed = dict(json.loads(manifest))
        except (ValueError, TypeError):
            raise _in_the_way(folder / MANIFEST) from None
        return {p: d for p, d in listed.items() if (folder / str(p)).is_relative_to(folder)}
    exports = [r for r in Journal.of_machine().history() if r.summary == changes.summary]
    return {
        patch.path.relative_to(folder).as_posix(): patch.after
        for record in reversed(exports)
        for patch in record.patches
        if patch.path.is_relative_to(folder)
    }


def _in_the_way(path: Path) -> RefusedError:
    return RefusedError(
        "exists",
        f"{tilde(path)} is not as an export wrote it; nothing was changed. "
        "Move it away, or export to an empty folder.",
    )
