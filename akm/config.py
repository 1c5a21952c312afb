"""What belongs to this user on this machine: their config file and their state folder."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from akm.errors import AkmError


@dataclass(frozen=True)
class Config:
    """The only place, beside the package, that may name a command to run or a secret to allow."""

    default: Path | None = None
    vaults: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    allow_secrets: tuple[str, ...] = ()
    notify: tuple[str, ...] = ()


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


def tilde(path: Path | str) -> str:
    """A path as people read it."""
    try:
        return f"~/{Path(path).relative_to(Path.home()).as_posix()}"
    except ValueError:
        return str(path)


def allowed_secrets() -> tuple[str, ...]:
    """With a config that cannot be read, nothing is allowed: its own error must be printable."""
    try:
        return load_config().allow_secrets
    except (AkmError, OSError):
        return ()


def load_config() -> Config:
    path = config_file()
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Config()
    except ValueError as error:
        raise AkmError("config-invalid", f"{tilde(path)}: {error}. Correct the file.") from None

    def texts(key: str) -> tuple[str, ...]:
        value = data.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) for each in values):
            raise AkmError("config-invalid", f"{tilde(path)}: put the values of {key} in quotes.")
        return tuple(values)

    def folders(key: str) -> tuple[Path, ...]:
        found = tuple(map(expand, texts(key)))
        for folder in (f for f in found if str(f).startswith("~") or "\0" in str(f)):
            message = (
                f"{key} names {str(folder)!r}, which is no folder. Write it as ~/NAME, or in full."
            )
            raise AkmError("config-invalid", f"{tilde(path)}: {message}")
        return found

    return Config(
        default=next(iter(folders("default")), None),
        vaults=folders("vaults"),
        exclude=texts("exclude"),
        allow_secrets=texts("allow_secrets"),
        notify=texts("notify"),
    )
