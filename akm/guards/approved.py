"""The guards that are in force on this machine: each as the user approved it, outside the vault."""

from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, Files
from akm.store import records
from akm.store.records import Guard


def approved_guards(root: Path, files: Files = DISK) -> list[Guard]:
    """Lists the guards as they were approved. A damaged record holds none, and the user is warned."""
    return records.guards(root).read(files).get("guards", [])


def put_in_force(changes: ChangeSet, root: Path, guards: list[Guard]) -> None:
    """Plans that these guards, and no others, are in force."""
    if guards:
        records.guards(root).write({"guards": guards}, changes)
    else:
        records.guards(root).delete(changes)
