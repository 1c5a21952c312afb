"""Durable writes of single files."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from akm.changes.blob import Blob


def stage(
    staged: Path, content: bytes | Blob, *, like: Path | None = None, private: bool = False
) -> None:
    """Writes a file that is about to be renamed into place, with the mode and owner of `like`."""
    model = None
    if like is not None and like.exists():
        model = like.stat()
    mode = 0o666
    if private or model:
        mode = 0o600
    staged.unlink(missing_ok=True)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(staged, flags, mode), "wb") as file:
        if isinstance(content, Blob):
            import shutil  # it is slow to load, and few files are this large

            with content.source.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if model:
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(staged, model.st_uid, model.st_gid)
        staged.chmod(stat.S_IMODE(model.st_mode))


def write_private(path: Path, content: bytes | Blob) -> None:
    """Replaces one of akm's own records atomically. Only the owner can read it."""
    private_folder(path.parent)
    staged = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        stage(staged, content, private=True)
        os.replace(staged, path)
    finally:
        staged.unlink(missing_ok=True)


def private_folder(folder: Path) -> None:
    """Makes a folder and its missing parents, so that only the owner can enter them."""
    for missing in missing_folders([folder / "file"]):
        missing.mkdir(mode=0o700, exist_ok=True)


def missing_folders(files: Iterable[Path]) -> list[Path]:
    """Lists the folders that these files need and lack, outermost first."""
    needed: set[Path] = set()
    for parent in {file.parent for file in files}:
        needed.update([parent, *parent.parents])
    return sorted(folder for folder in needed if not folder.exists())


def remove_if_empty(folders: Iterable[Path]) -> None:
    """Removes those of the folders that are empty, inner ones first, and ignores failures."""
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
