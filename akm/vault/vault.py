"""Finding and opening a vault."""

import os
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from akm.changes.changeset import real
from akm.changes.journal import Journal
from akm.changes.transaction import recover_quietly
from akm.config import env_path, expand, load_config, tilde
from akm.errors import AkmError
from akm.text.decoding import MAX_BYTES, Decoded, printable
from akm.vault.encodings import Encodings
from akm.vault.layers import NOTE_FOLDERS, SYSTEM
from akm.vault.note import Note
from akm.vault.settings import Settings, read_settings

_MAX_NOTE_BYTES = 2 * MAX_BYTES  # the largest routed text, with room for re-encoding


@dataclass(frozen=True)
class Vault:
    """`root` has no symlinks in it. Paths inside a vault are strings, relative, with `/`."""

    root: Path
    settings: Settings

    @property
    def journal(self) -> Journal:
        return Journal(self.root / ".akm", self.root)

    @cached_property
    def _encodings(self) -> Encodings:
        return Encodings(self.journal.folder)

    def decode(self, path: Path, data: bytes) -> Decoded:
        return self._encodings.decode(self.name(path), data, tilde(path))

    def name(self, path: Path) -> str:
        """Relative inside the vault, absolute elsewhere."""
        inside = path.is_relative_to(self.root)
        return path.relative_to(self.root).as_posix() if inside else str(path)

    def read(self, path: str) -> Note:
        """Never raises: a missing file is empty, and one that cannot be read says why."""
        if not self.journal.covers(real(self.root / path)):
            return Note(path, "", "it leads out of the vault")
        return self.read_listed(path)

    def read_listed(self, path: str) -> Note:
        """As `read`, for a path from a scan, which is known to hold no symlink."""
        try:
            with open(f"{self.root}/{path}", "rb", buffering=0, opener=_without_waiting) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    return Note(path, "", "it is not a plain file")
                if status.st_size > _MAX_NOTE_BYTES:
                    return Note(path, "", f"it is larger than {_MAX_NOTE_BYTES >> 20} MB")
                decoded = self._encodings.decode(path, file.readall(), path)
                return Note(path, printable(decoded.text), doubt=decoded.doubt)
        except (FileNotFoundError, NotADirectoryError):
            return Note(path, "")
        except OSError as error:
            return Note(path, "", (error.strerror or "it cannot be read").lower())
        except AkmError:
            return Note(path, "", "it is binary data")

    def expect_commit(self, paths: list[Path]) -> None:
        from akm.vault.git import add_to_backlog

        names = [self.name(path) for path in paths]
        add_to_backlog(self.root, names)
        for name in names:
            self._encodings.note_new(name)

    def commit(self, paths: list[Path], message: str) -> tuple[str | None, str | None]:
        from akm.vault.git import commit_own_files

        return commit_own_files(self.root, [self.name(path) for path in paths], message)


def _without_waiting(path: str, flags: int) -> int:
    """Opening a named pipe would otherwise block for ever."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def is_vault(folder: Path) -> bool:
    present = [name for name in (SYSTEM, *NOTE_FOLDERS) if os.path.isdir(folder / name)]
    return SYSTEM in present or len(present) >= 3


def locate(given: Path | None = None) -> Path:
    """The folder that was named, else `AKM_VAULT`, else the user's default."""
    folder = given or env_path("AKM_VAULT") or load_config().default
    if folder is None:
        raise AkmError("no-vault", "There is no vault yet. Run `akm init`, or pass --vault DIR.")
    return real(expand(folder))


def open_vault(given: Path | None = None) -> Vault:
    root = locate(given)
    if not is_vault(root):
        raise AkmError(
            "vault-missing",
            f"There is no vault at {tilde(root)}. If it is on another disk, mount that. If it "
            "moved, run `akm init NEW_PLACE --default`. To start one there, run `akm init DIR`.",
        )
    recover_quietly(Vault(root, Settings()))
    settings = read_settings(root)
    if settings is None:
        from akm.vault.survey import survey

        settings = survey(root)
    return Vault(root, settings)
