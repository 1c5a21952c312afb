"""Telling a folder of a repository's files, which anyone may have written, from the user's own."""

from pathlib import Path

from akm.config import git_root
from akm.store.lookups import approved_folders


def is_foreign(folder: Path) -> bool:
    """Says whether a folder's notes count as outside text: they are a repository's, and not approved."""
    root = git_root(folder)
    if root is None or root == Path.home():
        return False
    if (root / ".obsidian").is_dir() and not _was_cloned(root):
        return False
    return not any(folder.is_relative_to(approved) for approved in approved_folders())


def _was_cloned(root: Path) -> bool:
    """Says whether a repository was cloned, by git's own log, which none of its files can change."""
    log = root / ".git" / "logs" / "HEAD"
    if not log.is_file():
        return not (root / ".git").is_dir()
    with log.open("rb") as lines:
        return b"\tclone: " in lines.readline()
