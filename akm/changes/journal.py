"""The record of changes: written ahead of each one for recovery, and kept afterwards for undo."""

import base64
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from akm.changes.blob import Blob, digest
from akm.changes.disk import private_folder, write_private
from akm.changes.files import real
from akm.changes.lock import locked
from akm.changes.patch import Patch
from akm.config import state_folder, tilde
from akm.errors import AkmError

_KEPT_CHANGES = 500
_KEPT_BYTES = 200 * 1024 * 1024
CHANGE_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


@dataclass(frozen=True)
class Record:
    id: str
    time: float
    summary: str
    undoes: str | None
    patches: tuple[Patch, ...]
    folders: tuple[Path, ...]  # those that the change created


@dataclass(frozen=True)
class Journal:
    """A vault's journal has a `root` and may name nothing outside it. The machine's has none."""

    folder: Path
    root: Path | None = None

    @classmethod
    def of_machine(cls) -> "Journal":
        return cls(state_folder())

    @property
    def _pending(self) -> Path:
        return self.folder / "journal" / "pending"

    def covers(self, path: Path) -> bool:
        if self.root is None:
            return True
        inside = path.is_relative_to(self.root) and path != self.root
        hidden = {".git", ".akm"}
        return inside and hidden.isdisjoint(p.lower() for p in path.relative_to(self.root).parts)

    def prepare(self) -> None:
        """Make the folder, which tells git to ignore it."""
        if self.root is not None and any(
            path.is_symlink() for path in (self.folder, self._pending.parent, self.folder / "lock")
        ):
            raise AkmError("outside-vault", f"{tilde(self.folder)} has a link in it. Remove that.")
        private_folder(self._pending.parent)
        if self.root is not None and not (self.folder / ".gitignore").exists():
            write_private(self.folder / ".gitignore", b"*\n")

    @contextmanager
    def lock(self) -> Iterator[None]:
        self.prepare()
        with locked(self.folder / "lock"):
            yield

    def begin(self, record: Record) -> None:
        write_private(self._pending, self._dump(record))

    def set_aside(self, record: Record, content: bytes | Blob) -> None:
        """Keep an attachment that the change removes or replaces, as a file beside its record."""
        write_private(self._aside(record.id, digest(content)), content)

    def former(self, record: Record, patch: Patch) -> Blob | None:
        """The attachment that was there before the change."""
        if patch.before is None:
            return None
        file = self._aside(record.id, patch.before)
        blob = None if file.is_symlink() else Blob.of(file)
        if blob is None or blob.digest != patch.before:
            raise AkmError(
                "state-invalid", f"{tilde(file)} is gone or damaged; nothing was changed."
            )
        return blob

    def _aside(self, change: str, content_digest: str | None) -> Path:
        name = re.sub(r"\W", "", str(content_digest))
        return self._pending.with_name(f"{change}_{name}.blob")

    def finish(self, record: Record) -> None:
        os.replace(self._pending, self._pending.with_name(f"{time.time_ns()}_{record.id}.json"))

    def abandon(self) -> None:
        self._pending.unlink(missing_ok=True)

    def stamp(self) -> frozenset[str]:
        """Differs once a change has begun or ended."""
        try:
            return frozenset(os.listdir(self._pending.parent))
        except OSError:
            return frozenset()

    def is_interrupted(self) -> bool:
        return os.path.exists(self._pending)

    def interrupted(self) -> Record | None:
        return self._load(self._pending)

    def find(self, change: str) -> Record | None:
        files = [file for file in self._files() if file.stem.endswith(f"_{change}")]
        return self._load(files[0]) if files else None

    def history(self) -> Iterator[Record]:
        """Newest first."""
        return filter(None, map(self._load, self._files()))

    def prune(self) -> None:
        blobs: dict[str, list[Path]] = {}
        for blob in self._pending.parent.glob("*.blob"):
            blobs.setdefault(blob.name.partition("_")[0], []).append(blob)
        size = 0
        for number, file in enumerate(self._files()):
            change = file.stem.partition("_")[2]
            size += sum(each.stat().st_size for each in (file, *blobs.get(change, [])))
            if number >= _KEPT_CHANGES or (number and size > _KEPT_BYTES):
                file.unlink()
            else:
                blobs.pop(change, None)
        for blob in chain.from_iterable(blobs.values()):
            blob.unlink()

    def _files(self) -> list[Path]:
        return sorted(self._pending.parent.glob("*.json"), key=str, reverse=True)

    def _dump(self, record: Record) -> bytes:
        def name(path: Path) -> str:
            return (path.relative_to(self.root) if self.root else path).as_posix()

        def pack(content: bytes) -> str:
            return base64.b64encode(content).decode()

        patches = [
            [
                *(name(p.path), p.before, p.after, p.offset, pack(p.removed), pack(p.inserted)),
                *(p.context and list(map(pack, p.context)), p.is_streamed),
            ]
            for p in record.patches
        ]
        folders = [name(folder) for folder in record.folders]
        return json.dumps({**vars(record), "patches": patches, "folders": folders}).encode()

    def _load(self, file: Path) -> Record | None:
        """None for a record that is damaged or names a path which this journal does not cover.

        An agent can write to a vault's journal, so it is checked again here, through symlinks.
        """
        base = self.root or Path()
        try:
            data = json.loads(file.read_bytes())
            patches = tuple(_patch(base, *row) for row in data["patches"])
            folders = tuple(real(base / folder) for folder in data["folders"])
            summary, when = str(data["summary"]), float(data["time"])
            record = Record(data["id"], when, summary, data["undoes"], patches, folders)
            paths = [*folders, *(patch.path for patch in patches)]
            return (
                record if CHANGE_ID.fullmatch(record.id) and all(map(self.covers, paths)) else None
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None


def _patch(
    base: Path,
    path: str,
    before: str | None,
    after: str | None,
    offset: int,
    removed: str,
    inserted: str,
    context: list[str] | None = None,
    is_streamed: bool = False,
) -> Patch:
    """From one row of a record. Format 1 has the first six values."""
    old, new, lead, trail = map(base64.b64decode, (removed, inserted, *(context or ("", ""))))
    around = (lead, trail) if context else None
    return Patch(real(base / path), before, after, int(offset), old, new, around, bool(is_streamed))
