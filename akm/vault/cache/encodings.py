"""The database that remembers each file's encoding, so that chardet is asked once."""

import hashlib
import os
import sqlite3
import weakref
import zlib
from contextlib import suppress
from pathlib import Path

from akm.text.decoding import ENCODINGS, Decoded, decode, encoding_of

# The checksum of a file's bytes, and their encoding.
Answer = tuple[int | None, str]

_CREATE = "CREATE TABLE IF NOT EXISTS encodings (file INTEGER PRIMARY KEY, checksum, encoding)"
_NO_ANSWER: Answer = (None, "")
_SECONDS_TO_WAIT_FOR_A_LOCK = 0.05
_KEY_BYTES = 7  # fits SQLite's signed integer


class Encodings:
    """Decodes a vault's files, and remembers the encoding of each for as long as its bytes stay."""

    def __init__(self, folder: Path) -> None:
        self._table = _Table(folder / "encodings.sqlite")
        weakref.finalize(self, self._table.close)

    def decode(self, path: str, data: bytes, name: str) -> Decoded:
        """Decodes the content of the file at `path`. An error calls the file by `name`."""
        checksum, encoding = self._table.get(_key_of(path))
        if checksum != zlib.crc32(data) or encoding not in ENCODINGS:
            encoding = encoding_of(data)
            self.remember(path, data, encoding)
        return decode(data, name, encoding)

    def remember(self, path: str, data: bytes, encoding: str) -> None:
        """Records the encoding that these bytes of the file at `path` are in."""
        self._table.new[_key_of(path)] = (zlib.crc32(data), encoding)

    def load_all(self) -> None:
        """Reads all the stored answers at once, which is quicker before many files are decoded."""
        self._table.load_all()

    def take_new_answers(self) -> dict[int, Answer]:
        """Hands over the answers that are not saved yet, for another process to save."""
        answers = dict(self._table.new)
        self._table.new.clear()
        return answers

    def add_answers(self, answers: dict[int, Answer]) -> None:
        """Takes in the answers that another process has handed over."""
        self._table.new.update(answers)

    def save(self) -> None:
        """Writes the new answers. Without this call, they are written when the vault is let go."""
        self._table.save()


class _Table:
    """The answers in their file. Only speed depends on them, so any fault counts as no answer."""

    def __init__(self, file: Path) -> None:
        self.new: dict[int, Answer] = {}
        self._file = file
        self._loaded: dict[int, Answer] | None = None
        self._db: sqlite3.Connection | None = None

    def get(self, key: int) -> Answer:
        if key in self.new:
            return self.new[key]
        if self._loaded is not None:
            return self._loaded.get(key, _NO_ANSWER)
        with suppress(sqlite3.Error, OSError):
            query = "SELECT checksum, encoding FROM encodings WHERE file = ?"
            return self._open().execute(query, (key,)).fetchone() or _NO_ANSWER
        return _NO_ANSWER

    def load_all(self) -> None:
        """Keeps all the stored answers in memory, until the next `save`."""
        with suppress(sqlite3.Error, OSError):
            rows = self._open().execute("SELECT file, checksum, encoding FROM encodings")
            self._loaded = {key: (checksum, encoding) for key, checksum, encoding in rows}

    def save(self) -> None:
        self._loaded = None
        if not self.new:
            return
        rows = [(key, *answer) for key, answer in self.new.items()]
        try:
            with self._open() as db:
                db.executemany("REPLACE INTO encodings VALUES (?, ?, ?)", rows)
            self.new.clear()
        except (sqlite3.OperationalError, OSError):  # busy, or read-only
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()

    def close(self) -> None:
        self.save()
        if self._db:
            self._db.close()

    def _open(self) -> sqlite3.Connection:
        if self._db is not None:
            return self._db
        if self._file.parent.is_symlink() or self._file.is_symlink():
            raise PermissionError(self._file)
        if not self._file.exists():
            os.close(os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600))
        self._db = sqlite3.connect(
            self._file, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK, check_same_thread=False
        )
        for setting in ("synchronous = OFF", "journal_mode = MEMORY", "trusted_schema = OFF"):
            self._db.execute(f"PRAGMA {setting}")
        self._db.execute(_CREATE)
        return self._db


def _key_of(path: str) -> int:
    """Returns a digest of a path. The path itself is not stored, because it may hold a secret."""
    return int.from_bytes(hashlib.blake2b(os.fsencode(path), digest_size=_KEY_BYTES).digest())
