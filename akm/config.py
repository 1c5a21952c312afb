"""What belongs to this user on this machine: their config file and their state folder."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs

from akm.errors import AkmError


class Config:
    """The user's config file. A call makes one of these and passes it on; the file is read once.

    It is the only place, beside the package, that may name a command to run or a secret to allow.
    """

    def __init__(self) -> None:
        self._data: dict[str, Any] | None = None

    @property
    def default(self) -> Path | None:
        return next(iter(self._folders("default")), None)

    @property
    def vaults(self) -> tuple[Path, ...]:
        return self._folders("vaults")

    @property
    def exclude(self) -> tuple[str, ...]:
        return self._texts("exclude")

    @property
    def notify(self) -> tuple[str, ...]:
        return self._texts("notify")

    @property
    def allow_secrets(self) -> tuple[str, ...]:
        """With a config that cannot be read, nothing is allowed: its own error must be printable."""
        try:
            return self._texts("allow_secrets")
        except (AkmError, OSError):
            return ()

    def reload(self) -> None:
        """After a change has written the file."""
        self._data = None

    def _texts(self, key: str) -> tuple[str, ...]:
        if self._data is None:
            try:
                self._data = tomllib.loads(config_file().read_text(encoding="utf-8-sig"))
            except FileNotFoundError:
                self._data = {}
            except ValueError as error:
                raise _invalid(f"{error}. Correct the file") from None
        value = self._data.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) for each in values):
            raise _invalid(f"put the values of {key} in quotes")
        return tuple(values)

    def _folders(self, key: str) -> tuple[Path, ...]:
        found = tuple(map(expand, self._texts(key)))
        for folder in (f for f in found if str(f).startswith("~") or "\0" in str(f)):
            raise _invalid(
                f"{key} names {str(folder)!r}, which is no folder. Write it as ~/NAME, or in full"
            )
        return found


def config_file() -> Path:
    return platformdirs.user_config_path("akm", appauthor=False) / "config.toml"


def state_folder() -> Path:
    return platformdirs.user_state_path("akm", appauthor=False)


def expand(path: str | Path) -> Path:
    """With `~` resolved. Unlike `Path.expanduser`, it leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(path))


def env_path(name: str) -> Path | None:
    """The path in an environment variable. An empty one counts as unset."""
    value = os.environ.get(name, "").strip()
    return expand(value).absolute() if value else None


def git_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def main_checkout(folder: Path) -> Path | None:
    """The root of the git repository; for a linked worktree, of the checkout that it belongs to."""
    root = git_root(folder)
    if root and (root / ".git").is_file():
        pointer = os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir: ")
        main, linked, _ = pointer.partition("/.git/worktrees/")
        return Path(os.path.realpath(root / main)) if linked else root
    return root


def tilde(path: Path | str) -> str:
    """A path as people read it."""
    try:
        return f"~/{Path(path).relative_to(Path.home()).as_posix()}"
    except ValueError:
        return str(path)


def _invalid(problem: str) -> AkmError:
    return AkmError("config-invalid", f"{tilde(config_file())}: {problem}.")
