"""What akm has put outside the vault on this machine, so that it can all be taken out again."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.disk import missing_folders
from akm.changes.files import DISK, Files, real
from akm.config import tilde
from akm.errors import AkmError
from akm.runtimes.configs import Setting
from akm.state import OPTIONAL_TEXT, Shape, fits, ledger_file

_SETTING: Shape = {"path": str, "syntax": str, "keys": [str]}
_SHAPE: Shape = {
    "installations": [
        {
            **dict.fromkeys(("runtime", "home", "vault"), str),
            **dict.fromkeys(("instance", "folder", "project", "program"), OPTIONAL_TEXT),
            "files": [str],
            "settings": [_SETTING],
        }
    ],
    "owned": [{"setting": _SETTING, "existing": int, "offset": int, str: str}],
    "replacements": [{"line": int, str: str}],
    "created": [str],
    "seeds": {str: str},
    "skills": {str: [str]},
}


@dataclass
class Installation:
    """One block, for one instance of a runtime: its global one, or that for a project's `folder`."""

    runtime: str
    instance: str | None
    home: str
    vault: str
    folder: str | None = None
    project: str | None = None
    shared: bool = False
    allow: bool = False
    hook: bool = False
    mcp: bool = False
    files: list[str] = field(default_factory=list)  # the entry file first
    settings: list[Setting] = field(default_factory=list)
    program: str | None = None  # the path of akm that its commands name
    private: bool = False  # the user has said that nobody else is in its group chats
    follows_default: bool = False  # its vault was the default one when it was installed


@dataclass(frozen=True)
class Owned:
    """A setting that akm added. `existing` counts those of its keys that were there before."""

    setting: Setting
    existing: int
    displaced: str
    added: str
    offset: int


@dataclass(frozen=True)
class Replacement:
    """The user's text that akm replaced with `now`, or removed from `line`."""

    path: str
    line: int
    was: str
    now: str = ""


@dataclass
class Ledger:
    installations: list[Installation] = field(default_factory=list)
    owned: list[Owned] = field(default_factory=list)
    replacements: list[Replacement] = field(default_factory=list)
    created: list[str] = field(default_factory=list)  # files, and the folders made for them
    seeds: dict[str, str] = field(default_factory=dict)  # a runtime's default text, by file
    skills: dict[str, list[str]] = field(default_factory=dict)  # approved notes, by runtime

    @classmethod
    def load(cls, files: Files = DISK) -> "Ledger":
        try:
            data = json.loads(files.read(ledger_file()) or "{}")
            if not fits(data, _SHAPE):
                raise ValueError
            ledger = cls(**data)
            ledger.installations = [
                Installation(**{**each, "settings": [Setting(**s) for s in each["settings"]]})
                for each in data.get("installations", [])
            ]
            ledger.owned = [
                Owned(**{**each, "setting": Setting(**each["setting"])})
                for each in data.get("owned", [])
            ]
            ledger.replacements = [Replacement(**each) for each in data.get("replacements", [])]
            _join_servers(ledger)
        except (ValueError, TypeError, KeyError):
            raise AkmError(
                "state-invalid",
                f"{tilde(ledger_file())} is damaged. Delete it, and run `akm adapters install`.",
            ) from None
        return ledger

    def save(self, changes: ChangeSet) -> None:
        changes.write(
            ledger_file(), None if self == Ledger() else json.dumps(asdict(self), indent=1).encode()
        )

    def write(
        self, changes: ChangeSet, path: Path, text: str, how: Callable[[ChangeSet, Path, str], None]
    ) -> None:
        """Write a file outside the vault. One that akm created is deleted once it is empty."""
        name = str(real(path))
        if not text and name in self.created:
            self.created.remove(name)
            changes.delete(path)
        elif text or changes.exists(path):
            if not changes.exists(path):
                made = [*map(str, missing_folders([real(path)])), name]
                self.created += [each for each in made if each not in self.created]
            how(changes, path, text)

    def release_folders(self, changes: ChangeSet) -> None:
        """Give up the folders that akm made and has no file in any more."""
        for name in [name for name in reversed(self.created) if Path(name).is_dir()]:
            if not any(Path(other).parent == Path(name) for other in self.created):
                self.created.remove(name)
                changes.vacated.add(Path(name))


def _join_servers(ledger: Ledger) -> None:
    """The first release recorded the keys of akm's MCP server in TOML one by one."""

    def is_key(setting: Setting) -> bool:
        return setting.keys[:-1] == ["mcp_servers", "akm"]

    def entry(keys: list[Setting]) -> Setting:
        return replace(keys[0], keys=keys[0].keys[:-1], value={k.keys[-1]: k.value for k in keys})

    for each in ledger.installations:
        if keys := [setting for setting in each.settings if is_key(setting)]:
            each.settings = [*(s for s in each.settings if not is_key(s)), entry(keys)]
    for path in {record.setting.path for record in ledger.owned if is_key(record.setting)}:
        parts = [r for r in ledger.owned if r.setting.path == path and is_key(r.setting)]
        added = "".join(part.added for part in parts)
        joined = replace(parts[0], setting=entry([part.setting for part in parts]), added=added)
        ledger.owned = [joined if r is parts[0] else r for r in ledger.owned if r not in parts[1:]]
