"""Copies of the files outside a vault, taken before akm changes them."""

import hashlib
import os
from pathlib import Path

from akm.changes.blob import Blob
from akm.changes.disk import write_private
from akm.config import state_folder

_BACKUPS_KEPT = 10


def backup_folder(path: Path) -> Path:
    """Returns the folder, in the state folder, that holds the backups of this file."""
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    return state_folder() / "backups" / f"{path.name[:80]}-{name}"


def back_up(path: Path, content: bytes | Blob, change: str) -> None:
    """Saves a file's content before a change. The first backup is kept for ever, and the latest few."""
    folder = backup_folder(path)
    if (folder / "original").exists():
        write_private(folder / f"before-{change}", content)
    else:
        write_private(folder / "path", os.fsencode(path) + b"\n")
        write_private(folder / "original", content)
    for old in sorted(folder.glob("before-*"))[:-_BACKUPS_KEPT]:
        old.unlink()
