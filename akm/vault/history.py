"""A vault's repository through GitPython, which is slow to load: import this where it is used."""

import os
import shutil
import subprocess
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from akm.changes.blob import Blob
from akm.config import tilde
from akm.errors import AkmError
from akm.process import Ran, finish
from akm.vault import git as direct

_TIMEOUT = 300
_NO_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class History:
    """Use it in a `with` block, which ends the git process that serves objects."""

    def __init__(self, root: Path) -> None:
        if shutil.which("git") is None:
            raise AkmError("git-failed", "git is not on PATH. Install it, and try again.")
        from git import Git

        self.root, self._git = root, Git(root)
        self._git.set_persistent_git_options(c=list(direct.HARDENING[1::2]))
        self._git.update_environment(**direct.QUIET, **_NO_PROMPT, **_own_places(root))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._git.clear_cache()

    def run(self, *arguments: str, stdin: bytes = b"") -> Ran:
        """GitPython's own time limit neither works on Windows nor ends an ssh that git started."""
        execute: Any = self._git.execute
        command = ["git", *direct.HARDENING, *arguments]
        started = execute(command, as_process=True, istream=subprocess.PIPE, start_new_session=True)
        return finish(started.proc, "git", timeout=_TIMEOUT, stdin=stdin)

    def must(self, *arguments: str, stdin: bytes = b"") -> Ran:
        if not (ran := self.run(*arguments, stdin=stdin)).ok:
            raise self._failure(ran.complaint)
        return ran

    def head(self) -> str:
        return self.must("rev-parse", "HEAD").text

    def common_ancestor(self, commit: str) -> str | None:
        return self.run("merge-base", "HEAD", commit).text or None

    def tree(self, commit: str | None) -> dict[str, str]:
        """The blob of each plain file. Links and submodules are never taken."""
        rows = self.must("ls-tree", "-r", "-z", commit).stdout.split(b"\0") if commit else []
        entries = (os.fsdecode(row).partition("\t") for row in rows if row.startswith(b"100"))
        return {path: details.split()[2] for details, _, path in entries}

    def changed_since_head(self, *folders: str) -> list[str]:
        """With files that git does not track yet. git's own line-end conversion is no change."""
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        rows = self.must(*status, "--", *folders).stdout.split(b"\0")
        return [os.fsdecode(row[3:]) for row in rows if row]

    def would_store(self, path: str) -> str:
        """The blob that a commit would make of this file as it is on disk."""
        return self.must("hash-object", "--", path).text

    def as_checked_out(self, blob: str, path: str) -> bytes:
        return self.must("cat-file", "--filters", f"--path={path}", blob).stdout

    def kind_and_size(self, name: str) -> tuple[str, int]:
        try:
            _, kind, size = self._git.get_object_header(name)
        except ValueError as error:
            raise self._failure(str(error)) from None
        return os.fsdecode(kind), size

    def read(self, name: str) -> bytes:
        try:
            return self._git.get_object_data(name)[3]
        except ValueError as error:
            raise self._failure(str(error)) from None

    def spool(self, blob: str, folder: Path) -> Blob | None:
        """Copy a large blob to a file in `folder`, a piece at a time."""
        with (folder / blob).open("wb") as file:
            stream: Any = self._git.stream_object_data(blob)[3]
            shutil.copyfileobj(stream, file)
        return Blob.of(folder / blob)

    def last_version_of(self, name: str) -> bytes | None:
        """What a file of this name, in any folder, held when it was last committed."""
        pattern = ":(glob)**/" + "".join(f"\\{c}" if c in "*?[\\" else c for c in name)
        options = ("-1", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM")
        row = self.run("log", *options, "--", pattern).text.split()
        return self.read(row[3]) if len(row) > 3 else None

    def _failure(self, reason: str) -> AkmError:
        remedy = f"Mend that in {tilde(self.root)}, and try again."
        return AkmError("git-failed", f"git failed: {reason}. {remedy}")


def _own_places(root: Path) -> dict[str, str]:
    """Inside a git hook, variables name another repository, and GitPython cannot unset them."""
    if os.environ.keys().isdisjoint(direct.FOREIGN):
        return {}
    questions = ("--git-dir", "--show-toplevel", "--git-path", "index", "--git-path", "objects")
    asked = direct.git(root, "rev-parse", "--path-format=absolute", *questions, "--git-common-dir")
    return dict(zip(direct.FOREIGN, asked.text.splitlines(), strict=False))
