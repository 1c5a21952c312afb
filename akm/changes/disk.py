"""Durable writes of single files."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from akm.changes.blob import Blob


def stage(
    staged: Path, content: bytes | Blob, *, like: Path | None = None, private: bool = False
) -> None:
    """Write a file that is about to be renamed into place, with the mode and owner of `like`."""
    model = like.stat() if like is not None and like.exists() else None
    staged.unlink(missing_ok=True)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(staged, flags, 0o600 if private or model else 0o666), "wb") as file:
        if isinstance(content, Blob):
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
    """Replace one of akm's own records atomically. Only the owner can read it."""
    private_folder(path.parent)
    staged = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        stage(staged, content, private=True)
        os.replace(staged, path)
    finally:
        staged.unlink(missing_ok=True)


def private_folder(folder: Path) -> None:
    for missing in missing_folders([folder / "file"]):
        missing.mkdir(mode=0o700, exist_ok=True)


def missing_folders(files: Iterable[Path]) -> list[Path]:
    """The folders that these files need and lack, outermost first."""
    parents = {
        folder for parent in {f.parent for f in files} for folder in (parent, *parent.parents)
    }
    return sorted(folder for folder in parents if not folder.exists())


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
