"""Which project a folder belongs to: by a tie on this machine, or else by its git repository."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from akm.config import main_checkout, tilde
from akm.state import ties
from akm.vault.cache.memos import Memos
from akm.vault.naming import project_key


class Repository(NamedTuple):
    """`names` are the same in every worktree. The first, if from a remote, is in every clone too."""

    checkout: Path
    names: list[str]

    def is_called(self, project: str) -> bool:
        return project_key(project) in (project_key(name.rpartition("/")[2]) for name in self.names)


def repository_at(folder: Path) -> Repository | None:
    """Read from git's own files, because starting git takes longer than a hook may."""
    if (checkout := main_checkout(folder)) is None:
        return None
    config = checkout / ".git" / "config"
    text = os.fsdecode(config.read_bytes()) if config.is_file() else ""
    remotes = re.findall(r'(?m)^\[remote "(.*)"\][^\[]*?^\s*url\s*=\s*(.+?)\s*$', text)
    urls = (url for _, url in sorted(remotes, key=lambda remote: remote[0] != "origin"))
    return Repository(checkout, [*map(_without_login, urls), tilde(checkout)])


def project_at(folder: Path, root: Path, memos: Callable[[], Memos | None]) -> str | None:
    """`memos` is asked only inside a repository, other than the vault's own at `root`."""
    tied, repository = ties(), repository_at(folder)
    places = [folder, *folder.parents, *([repository.checkout] if repository else [])]
    if project := next((tied[str(place)] for place in places if str(place) in tied), None):
        return project
    if repository is None or repository.checkout == root or (known := memos()) is None:
        return None
    others = (
        (name, repository_at(Path(f))) for f, name in tied.items() if (Path(f) / ".git").exists()
    )
    claims = known.repositories() + [(name, other.names[0]) for name, other in others if other]
    if project := next(
        (name for own in repository.names for name, claimed in claims if claimed == own), None
    ):
        return project
    # A name is enough only for a project that has no repository yet.
    taken = {project_key(name) for name in (*dict(claims), *tied.values())}
    keys = (project_key(name.rpartition("/")[2]) for name in repository.names)
    return next((key for key in keys if key not in taken and known.has_project(key)), None)


def _without_login(url: str) -> str:
    """`git@host:a/b.git` and `https://token@host/a/b` are both `host/a/b`."""
    url = url.strip('"').removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
    if os.path.isabs(url):
        return tilde(url)
    return re.sub(r"^(?:\w+://)?(?:[^/]*@)?([^:/]+)(?::\d+(?=/))?[:/]+", r"\1/", url).lower()
