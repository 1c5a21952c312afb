"""The git side of a sync: the remote, fetching, pushing, and reading commits."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from akm.config import git_root, tilde
from akm.errors import AkmError, RefusedError
from akm.process import Ran
from akm.text.secrets import find_secrets, mask
from akm.vault.git import git, ignores_notes

_FETCHED = "refs/akm/remote"
_NETWORK_TIMEOUT = 300
_NO_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


@dataclass(frozen=True)
class Remote:
    root: Path
    url: str

    @classmethod
    def named(cls, root: Path, url: str | None) -> "Remote":
        """It is kept in `.git/config`, which no agent may write and no clone inherits."""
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
        url = url or git(root, "config", "--local", "--get", "akm.remote").text
        if not url:
            raise AkmError(
                "no-remote",
                "Name a private repository once: `akm sync --remote URL`. An inherited `origin` is never used.",
            )
        return cls(root, os.path.abspath(url) if os.path.exists(url) else url)

    def remember(self) -> None:
        self.must("config", "--local", "akm.remote", self.url)

    def fetch(self) -> tuple[str, str | None]:
        """The shared branch, and its newest commit. An empty remote has none."""
        own = self.must("symbolic-ref", "HEAD").text
        listed = self._must_reach("ls-remote", "--heads", "--", self.url).text.split()[1::2]
        branch = listed[0] if len(listed) == 1 else own
        if branch not in listed:
            return branch, None
        self._must_reach("fetch", "--quiet", "--no-tags", "--", self.url, f"+{branch}:{_FETCHED}")
        return branch, self.must("rev-parse", _FETCHED).text

    def push(self, commit: str, branch: str) -> bool:
        """False where another machine was quicker. It never forces."""
        pushed = self._reach("push", "--porcelain", "--", self.url, f"{commit}:{branch}")
        if (
            not pushed.ok
            and "[rejected]" not in pushed.text
            and "cannot lock ref" not in pushed.stderr
        ):
            raise self._unreachable(pushed)
        return pushed.ok

    def head(self) -> str:
        return self.must("rev-parse", "HEAD").text

    def common_ancestor(self, theirs: str) -> str | None:
        return git(self.root, "merge-base", "HEAD", theirs).text or None

    def tree(self, commit: str | None) -> dict[str, str]:
        """The blob of each plain file. Links and submodules from elsewhere are never taken."""
        rows = self.must("ls-tree", "-r", "-z", commit).stdout.split(b"\0") if commit else []
        entries = (os.fsdecode(row).partition("\t") for row in rows if row.startswith(b"100"))
        return {path: details.split()[2] for details, _, path in entries}

    def objects(self, names: list[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(names), 500):
            batch = self.must(
                "cat-file", "--batch", stdin="\n".join(names[start : start + 500]).encode() + b"\n"
            ).stdout
            position = 0
            while position < len(batch):
                end = batch.index(b"\n", position)
                name, _, size = batch[position:end].decode().split()
                yield name, batch[end + 1 : end + 1 + int(size)]
                position = end + 2 + int(size)

    def must(self, *arguments: str, stdin: bytes = b"") -> Ran:
        ran = git(self.root, *arguments, stdin=stdin, timeout=_NETWORK_TIMEOUT)
        if not ran.ok:
            raise AkmError(
                "git-failed",
                f"git failed: {ran.complaint}. Mend that in {tilde(self.root)}, and sync again.",
            )
        return ran

    def _reach(self, *arguments: str) -> Ran:
        return git(self.root, *arguments, stdin=b"", timeout=_NETWORK_TIMEOUT, **_NO_PROMPT)

    def _must_reach(self, *arguments: str) -> Ran:
        if not (ran := self._reach(*arguments)).ok:
            raise self._unreachable(ran)
        return ran

    def _unreachable(self, ran: Ran) -> AkmError:
        remedy = "akm never asks for a password: check that `git ls-remote URL` works without one"
        return AkmError(
            "remote-failed",
            mask(f"{self.url}: {ran.complaint}. Your notes are safe here; {remedy}."),
        )
