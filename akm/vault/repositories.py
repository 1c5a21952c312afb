"""What a git repository is known by. It is read from git's own files: a hook cannot wait for git."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from akm.config import git_root, tilde
from akm.store import records
from akm.store.lookups import names_of_clone

_REMOTE = re.compile(r'(?m)^\[remote "(.*)"\][^\[]*?^\s*url\s*=\s*(.+?)\s*$')
_LOGIN_AND_HOST = re.compile(r"^(?:\w+://)?(?:[^/]*@)?([^:/]+)(?::\d+(?=/))?[:/]+")


class Repository(NamedTuple):
    """`tree` is the working tree that was asked about, and `checkout` the main one behind it.

    `names` are those of its remotes, `origin` first. One that has no remote goes by its path.
    """

    tree: Path
    checkout: Path
    names: list[str]

    @property
    def title(self) -> str:
        """Its short name, such as `shop`."""
        return self.names[0].rpartition("/")[2]

    @property
    def branch(self) -> str | None:
        head = _text_of(_git_folder(self.tree) / "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def former_names(self) -> list[str]:
        """The names under which this very clone has belonged to a project."""
        return names_of_clone(self._mark())

    def remember(self, names: list[str]) -> None:
        """Replaces its former names. Where a sandbox forbids that, a later session does it."""
        if self.former_names() == names:
            return
        record = records.clone_names()
        with suppress(OSError):
            record.write(record.glance(lambda clones: clones | {self._mark(): names}))

    def _mark(self) -> str:
        """Tells this clone from any other, also from a later one in the same folder.

        A folder's inode may be used again, so the time of a file that git writes once is added.
        """
        folder = _git_folder(self.checkout)
        parts = []
        with suppress(OSError):
            parts.append(folder.stat().st_ino)
            parts.append((folder / "description").stat().st_mtime_ns)
        return " ".join(map(str, parts)) or str(self.checkout)


def repository_at(folder: Path) -> Repository | None:
    """The innermost repository around a folder."""
    tree = git_root(folder)
    if tree is None:
        return None
    checkout = _main_checkout(tree)
    remotes = _REMOTE.findall(_text_of(_git_folder(checkout) / "config"))
    remotes.sort(key=lambda remote: remote[0] != "origin")
    names = [_without_login(url) for _, url in remotes]
    return Repository(tree, checkout, names or [tilde(checkout)])


def _main_checkout(tree: Path) -> Path:
    """The checkout that a worktree belongs to. For a bare repository, that is its own folder."""
    folder = _git_folder(tree)
    if folder.parent.name != "worktrees":
        return tree
    common = folder.parent.parent
    return common.parent if common.name == ".git" else common


def _git_folder(tree: Path) -> Path:
    """Follows the `.git` file of a worktree or a submodule, if the folder there points back.

    An archive can hold a `.git` file that names any repository on this machine.
    """
    own = tree / ".git"
    if not own.is_file():
        return own if own.is_dir() else tree
    target = _real(tree / _text_of(own).removeprefix("gitdir: "))
    of_worktree = _real(target / _text_of(target / "gitdir")).parent
    stated = re.search(r"(?m)^\s*worktree = (.+)", _text_of(target / "config"))
    of_submodule = _real(target / stated[1]) if stated else None
    is_inside = target.is_relative_to(_real(tree))
    return target if is_inside or _real(tree) in (of_worktree, of_submodule) else own


def _without_login(url: str) -> str:
    """Gives `host/a/b` for both `git@host:a/b.git` and `https://token@host/a/b`."""
    url = url.strip('"').removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
    if os.path.isabs(url):
        return tilde(url)
    return _LOGIN_AND_HOST.sub(r"\1/", url).lower()


def _text_of(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except (OSError, ValueError):
        return ""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
