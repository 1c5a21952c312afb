"""What belongs to this user on this machine: their config file and their state folder."""

import json
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def ledger_file() -> Path:
    return state_folder() / "adapters.json"


def project_of(folder: Path) -> str | None:
    """The project that `adapters install --project` tied this folder, or one above it, to."""
    installations = read_state(ledger_file()).get("installations", [])
    ties = {each.get("folder"): each["project"] for each in installations if each.get("project")}
    return next((ties[str(f)] for f in (folder, *folder.parents) if str(f) in ties), None)


def trials_folder() -> Path:
    """Holds the scratch vaults of blind tests."""
    return state_folder() / "blind-tests"


def last_audit_file() -> Path:
    return state_folder() / "last-audit.json"


def last_audit() -> dict[str, Any]:
    """The vault and the new errors of the last audit that was recorded."""
    return read_state(last_audit_file())


def read_state(path: Path) -> dict[str, Any]:
    """One of akm's own records. Empty where it is missing or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def env_path(name: str) -> Path | None:
    """The path in an environment variable. An empty one counts as unset."""
    value = os.environ.get(name, "").strip()
    return Path(value).expanduser().absolute() if value else None


def git_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def tilde(path: Path | str) -> str:
    """A path as people read it."""
    try:
        return f"~/{Path(path).relative_to(Path.home()).as_posix()}"
    except ValueError:
        return str(path)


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

    return Config(
        default=next((Path(root).expanduser() for root in texts("default")), None),
        vaults=tuple(Path(root).expanduser() for root in texts("vaults")),
        exclude=texts("exclude"),
        allow_secrets=texts("allow_secrets"),
        notify=texts("notify"),
    )
