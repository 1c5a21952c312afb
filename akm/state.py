"""akm's own records in the state folder. Each has a shape, so that a damaged one is named."""

import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from akm.config import state_folder, tilde
from akm.progress import warn

# A type or several, `[shape]` for a list, `{key: shape}` for the keys that may be there,
# `{str: shape}` for any keys, or a function that raises ValueError.
Shape: TypeAlias = (
    "type | tuple[type, ...] | list[Shape] | dict[Any, Shape] | Callable[[str], object]"
)
OPTIONAL_TEXT = (str, type(None))


def ledger_file() -> Path:
    return state_folder() / "adapters.json"


def trials_folder() -> Path:
    """Holds the scratch vaults of blind tests."""
    return state_folder() / "blind-tests"


def state_of(root: Path) -> Path:
    """What this machine keeps for one vault, where no agent writes. A scratch vault's goes with it."""
    if root.parent.parent == trials_folder().resolve():
        return root.parent / "state"
    return state_folder() / "vaults" / f"{zlib.crc32(os.fsencode(root)):08x}"


def last_audit_file() -> Path:
    return state_folder() / "last-audit.json"


def last_audit() -> dict[str, Any]:
    """The vault and the new errors of the last audit that was recorded."""
    return read_state(last_audit_file(), {"vault": str, "errors": [str]})


def in_place_file() -> Path:
    return state_folder() / "in-place.json"


def folders_in_place(root: Path) -> list[str]:
    """The folders of notes that this vault reads where they are."""
    return list(read_state(in_place_file(), {str: [str]}).get(str(root), []))


def approved_folders_file() -> Path:
    return state_folder() / "approved-folders.json"


def approved_folders() -> list[str]:
    """The folders in repositories whose notes the user has taken as their own word."""
    return list(read_state(approved_folders_file(), {"folders": [str]}).get("folders", []))


def ties_file() -> Path:
    return state_folder() / "projects.json"


def ties() -> dict[str, str]:
    """The project of each folder that `project tie` or `adapters install --project` tied."""
    shape: Shape = {"installations": [{"folder": OPTIONAL_TEXT, "project": OPTIONAL_TEXT}]}
    installations = read_state(ledger_file(), shape).get("installations", [])
    found = {
        each["folder"]: each["project"]
        for each in installations
        if each.get("folder") and each.get("project")
    }
    return found | read_state(ties_file(), {str: str})


def read_state(path: Path, shape: Shape) -> dict[str, Any]:
    """Empty where the record is missing, and with a warning where it is damaged."""
    try:
        return parse_state(path.read_bytes(), path, shape)
    except OSError:
        return {}


def parse_state(content: bytes, path: Path, shape: Shape) -> dict[str, Any]:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        record = None
    if fits(record, shape):
        return dict(record)
    warn(f"{tilde(path)} is damaged, and was ignored. Delete it.")
    return {}


def fits(value: Any, shape: Shape) -> bool:
    if isinstance(shape, type | tuple):
        return isinstance(value, shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(each, shape[0]) for each in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            fits(each, shape.get(key) or shape.get(str, object)) for key, each in value.items()
        )
    try:
        shape(value)
    except (ValueError, TypeError):
        return False
    return True
