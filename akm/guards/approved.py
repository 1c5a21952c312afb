"""The guards that are in force on this machine: each as the user approved it, outside the vault."""

import json
from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, Files
from akm.guards.matching import Guard
from akm.state import parse_state, state_of

_KEYS = {"id", "note", "effect", "kind", "pattern", "project", "text"}


def guards_file(root: Path) -> Path:
    return state_of(root) / "guards.json"


def approved_guards(root: Path, files: Files = DISK) -> list[Guard]:
    record = parse_state(
        files.read(guards_file(root)) or b"{}", guards_file(root), {"guards": [{str: str}]}
    )
    return [guard for guard in record.get("guards", []) if guard.keys() >= _KEYS]


def guards_record(guards: list[Guard]) -> bytes:
    return json.dumps({"guards": guards}).encode()


def put_in_force(changes: ChangeSet, root: Path, guards: list[Guard]) -> None:
    changes.write(guards_file(root), guards_record(guards) if guards else None)
