"""Starting a runtime with no terminal, and reading what it prints."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from akm.process import Ran, run


@dataclass(frozen=True)
class Trial:
    """The scratch places of a blind test. A runtime may make a home for itself in `folder`."""

    folder: Path
    cwd: Path
    vault: Path
    agent: list[str]  # `akm agent`, as the block spells it
    entry_texts: dict[Path, str]  # by real path, with the root rewritten

    @property
    def memory(self) -> Path:
        """Where native memory is pointed, for the runtimes that can be told."""
        return self.folder / "memory"


@dataclass(frozen=True)
class Launch:
    """`env` is laid over ours; None removes a variable."""

    argv: list[str]
    cwd: Path
    env: dict[str, str | None] = field(default_factory=dict)
    stdin: str = ""

    def run(self, timeout: float) -> Ran:
        return run(
            self.argv,
            cwd=self.cwd,
            env=self.environment,
            stdin=self.stdin.encode(),
            timeout=timeout,
        )

    @property
    def environment(self) -> dict[str, str]:
        return {
            name: value for name, value in {**os.environ, **self.env}.items() if value is not None
        }


@dataclass(frozen=True)
class Reply:
    """`failure` says why the model gave no answer. `denied` lists calls that were not allowed."""

    text: str = ""
    failure: str | None = None
    denied: tuple[str, ...] = ()
    model: str | None = None
    tokens: int | None = None
    cost: float | None = None


def json_objects(text: str) -> list[dict[str, Any]]:
    """The objects that start a line, among whatever else was printed."""
    found, decoder, position = [], json.JSONDecoder(), 0
    text = f"\n{text}"
    while (start := text.find("\n{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, start + 1)
            found.append(value)
        except ValueError:
            position = start + 1
    return found


def put(path: Path, text: str) -> Path:
    """Write a scratch file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def borrow(real_home: Path, scratch_home: Path, *names: str) -> None:
    """Link to logins and settings where they are: a copy of a login could go stale, or leak."""
    scratch_home.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (real_home / name).exists():
            (scratch_home / name).symlink_to(real_home / name)
