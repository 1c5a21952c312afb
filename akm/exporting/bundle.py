"""Bringing an export's folder up to date, without touching a file that no export wrote."""

import json
from pathlib import Path

from akm.changes.blob import Blob, Content, digest
from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.config import tilde
from akm.errors import RefusedError
from akm.findings import Finding, report
from akm.migrations import first_release

MANIFEST = ".akm-export.json"


def replace_bundle(
    changes: ChangeSet, folder: Path, files: dict[str, bytes | Blob]
) -> list[Finding]:
    """Plans `files` into a folder, and removes what an earlier export wrote and this one lacks.

    Returns a warning for each file of an earlier export that was edited, and so stays.
    """
    earlier = _earlier_digests(changes, folder)
    warnings = []
    for place in sorted(files.keys() | earlier.keys()):
        path = folder / place
        if real(path) != path:  # a link, or a name that leads out of the folder
            if place in files:
                raise _in_the_way(path)
            continue
        new = files.get(place)
        if digest(_content_of(changes, path)) in (None, digest(new), earlier.get(place)):
            changes.write(path, new)
            changes.vacated.update(folder / parent for parent in Path(place).parents[:-1])
        elif place in files:
            raise _in_the_way(path)
        else:
            message = "it is not part of the export any more, and stays because it was edited"
            warnings.append(report("export-left", message, path))
    if any(edit.before is not None for edit in changes.edits):
        changes.ask(
            f"Files that an earlier export wrote to {tilde(folder)} are replaced or removed."
        )
    _write_manifest(changes, folder, files)
    return warnings


def _content_of(changes: ChangeSet, path: Path) -> Content:
    """Reads a note whole, and leaves any other file on disk, because it may be large."""
    if path.name.lower().endswith(".md"):
        return changes.read(path)
    return changes.peek(path)


def _write_manifest(changes: ChangeSet, folder: Path, files: dict[str, bytes | Blob]) -> None:
    """Plans to write the manifest, which lists each exported file with its digest."""
    if (folder / MANIFEST).is_symlink():
        raise _in_the_way(folder / MANIFEST)
    digests = {place: digest(content) for place, content in sorted(files.items())}
    changes.write(folder / MANIFEST, json.dumps(digests, indent=1).encode() + b"\n")


def _earlier_digests(changes: ChangeSet, folder: Path) -> dict[str, str | None]:
    """Returns the digest of each file that an earlier export wrote, by its place in the folder."""
    manifest = changes.read(folder / MANIFEST)
    if manifest is None:
        return first_release.exported_digests(changes.summary, folder)
    try:
        listed = dict(json.loads(manifest))
    except (ValueError, TypeError):
        raise _in_the_way(folder / MANIFEST) from None
    return {
        place: written
        for place, written in listed.items()
        if (folder / str(place)).is_relative_to(folder)
    }


def _in_the_way(path: Path) -> RefusedError:
    """Builds the error for a file that an export would overwrite, but did not write as it is."""
    return RefusedError(
        "exists",
        f"{tilde(path)} is not as an export wrote it; nothing was changed. "
        "Move it away, or export to an empty folder.",
    )
