"""Which entries of native memory were imported on this machine, and which stay native."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.files import Files
from akm.config import state_folder, tilde
from akm.progress import warn
from akm.state import fits
from akm.text.similarity import body_key


@dataclass
class ImportRecord:
    """Keys of entries: those that an import has dealt with, and those that stay native on purpose."""

    imported: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # what an import found and did not take
    staged: list[str] = field(default_factory=list)  # put in the inbox by the scheduled run
    places: dict[str, str] = field(default_factory=dict)  # the note that a file or a section became
    bodies: dict[str, str] = field(
        default_factory=dict
    )  # the key of that note's body, as it was filed

    @classmethod
    def load(cls, files: Files, vault_root: Path) -> "ImportRecord":
        try:
            data = json.loads(files.read(_file(vault_root)) or "{}")
            if fits(data, {"places": {str: str}, "bodies": {str: str}, str: [str]}):
                return cls(**data)
        except (ValueError, TypeError):
            pass
        warn(
            f"{tilde(_file(vault_root))} is damaged, so an import finds its duplicates by their text."
        )
        return cls()

    def follow(self, old: str, new: str) -> None:
        """Keeps the places true when a body moves."""
        self.places = {key: new if place == old else place for key, place in self.places.items()}

    def save(self, changes: ChangeSet, vault_root: Path) -> None:
        if self != ImportRecord():
            data = asdict(self) | {
                "imported": sorted(set(self.imported)),
                "skipped": sorted(set(self.skipped)),
                "kept": sorted(set(self.kept)),
            }
            changes.write(_file(vault_root), json.dumps(data, sort_keys=True).encode())


def follow_vault(changes: ChangeSet, old_root: Path, new_root: Path) -> None:
    """The decisions move with a vault that has moved."""
    if not changes.exists(_file(new_root)):
        changes.write(_file(new_root), changes.read(_file(old_root)))
        changes.delete(_file(old_root))


def entry_key(path: Path, text: str) -> str:
    """Stays the same when the entry moves within its file."""
    return body_key(f"{path}\n{body_key(text)}")[:10]


def _file(vault_root: Path) -> Path:
    return state_folder() / "imports" / f"{body_key(str(vault_root))}.json"
