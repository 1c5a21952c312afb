"""The shared repository: which it is, fetching from it, and pushing to it."""

import os
from dataclasses import dataclass

from akm.config import git_root, tilde
from akm.errors import AkmError, RefusedError
from akm.process import Ran
from akm.secrets import find_secrets, mask
from akm.vault.git import ignores_notes
from akm.vault.history import History

_FETCHED = "refs/akm/remote"


@dataclass(frozen=True)
class Remote:
    history: History
    url: str

    @classmethod
    def named(cls, history: History, url: str | None) -> "Remote":
        """It is kept in `.git/config`, which no agent may write and no clone inherits."""
        root = history.root
        if git_root(root) != root:
            message = f"{tilde(root)} is not the root of a git repository, and sync would share what is around it."
            raise AkmError(
                "sync-refused", f"{message} Move the vault out, and run `akm init` on it."
            )
        if ignores_notes(root):
            raise AkmError(
                "sync-refused",
                "git ignores this vault's notes, as in a clone of the public AKM repository. Remove the layers from "
                ".gitignore and the public remote, then run `akm sync --remote URL` with a private repository.",
            )
        if url and find_secrets(url):
            raise RefusedError(
                "secret",
                "The URL holds a password. Leave it out, and use SSH or a credential helper.",
            )
        url = url or history.run("config", "--local", "--get", "akm.remote").text
        if not url:
            raise AkmError(
                "no-remote",
                "Name a private repository once: `akm sync --remote URL`. An inherited `origin` is never used.",
            )
        return cls(history, os.path.abspath(url) if os.path.exists(url) else url)

    def remember(self) -> None:
        self.history.must("config", "--local", "akm.remote", self.url)

    def fetch(self) -> tuple[str, str | None]:
        """The shared branch, and its newest commit. An empty remote has none."""
        own = self.history.must("symbolic-ref", "HEAD").text
        listed = self._must_reach("ls-remote", "--heads", "--", self.url).text.split()[1::2]
        branch = listed[0] if len(listed) == 1 else own
        if branch not in listed:
            return branch, None
        self._must_reach("fetch", "--quiet", "--no-tags", "--", self.url, f"+{branch}:{_FETCHED}")
        return branch, self.history.must("rev-parse", _FETCHED).text

    def push(self, commit: str, branch: str) -> bool:
        """False where another machine was quicker. It never forces."""
        pushed = self.history.run("push", "--porcelain", "--", self.url, f"{commit}:{branch}")
        if (
            not pushed.ok
            and "[rejected]" not in pushed.text
            and "cannot lock ref" not in pushed.stderr
        ):
            raise self._unreachable(pushed)
        return pushed.ok

    def _must_reach(self, *arguments: str) -> Ran:
        if not (ran := self.history.run(*arguments)).ok:
            raise self._unreachable(ran)
        return ran

    def _unreachable(self, ran: Ran) -> AkmError:
        remedy = "akm never asks for a password: check that `git ls-remote URL` works without one"
        return AkmError(
            "remote-failed",
            mask(f"{self.url}: {ran.complaint}. Your notes are safe here; {remedy}."),
        )
