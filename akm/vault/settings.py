"""`99-system/akm.toml`: how akm treats this vault. An agent can write it, so it is checked."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akm import prepared
from akm.config import tilde
from akm.errors import AkmError
from akm.vault.layers import SYSTEM

SETTINGS = f"{SYSTEM}/akm.toml"
FORMAT = 2
LANGUAGES = ("en", "ko")
ROLES = {
    "preferences": "user-preferences.md",
    "rules": "operating-rules.md",
    "projects": "active-projects.md",
    "failures": "failure-prevention.md",
}

_NAME = re.compile(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,200}")


@dataclass(frozen=True)
class Settings:
    format: int = FORMAT
    language: str = "en"
    user: str = "user"
    ascii_names: bool = False
    index: str = "INDEX.md"  # INDEX.local.md where INDEX.md is shared and the notes are not
    split_index: bool = False
    roles: dict[str, str] = field(default_factory=ROLES.copy)

    @property
    def is_outdated(self) -> bool:
        """Whether the vault has an older format than the one that this akm writes."""
        return self.format < FORMAT

    def render(self) -> str:
        """Gives these settings as the text of `akm.toml`."""

        def lines(table: dict[str, object]) -> str:
            return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in table.items())

        values = asdict(self)
        roles = values.pop("roles")
        return f"{lines(values)}\n# Which file in 40-memory/ takes which pointers.\n[roles]\n{lines(roles)}"


def read_settings(root: Path) -> Settings | None:
    """Reads and checks a vault's `akm.toml`, filling in defaults. Gives None if there is none."""
    path = root / SETTINGS
    try:
        data = prepared.toml(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError as error:
        raise _invalid(path, str(error)) from None
    defaults = asdict(Settings())
    values = {key: data.get(key, default) for key, default in defaults.items()}
    for key, value in values.items():
        if type(value) is not type(defaults[key]):
            raise _invalid(path, f"{key} has a value of the wrong kind")
    settings = Settings(**{**values, "roles": {**ROLES, **values["roles"]}})
    if settings.format > FORMAT:
        message = f"{tilde(root)} has format {settings.format}, and this akm reads up to {FORMAT}."
        raise AkmError("format-too-new", f"{message} Upgrade akm.")
    if settings.language not in LANGUAGES:
        raise _invalid(path, f"language must be one of {', '.join(LANGUAGES)}")
    if settings.index not in ("INDEX.md", "INDEX.local.md"):
        raise _invalid(path, "index must be INDEX.md or INDEX.local.md")
    for name in (settings.user, *settings.roles.values()):
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise _invalid(path, f"{name!r} is not a plain file name")
    return settings


def _invalid(path: Path, reason: str) -> AkmError:
    """Builds the error that tells the user what to correct in the settings file."""
    return AkmError("settings-invalid", f"{tilde(path)}: {reason}. Correct the file.")
