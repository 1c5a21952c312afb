"""The database that remembers each file's encoding, so that chardet is asked once."""

import hashlib
import os
import sqlite3
import weakref
import zlib
from contextlib import suppress
from pathlib import Path

from akm.errors import AkmError
from akm.text.decoding import CODE_PAGES, UNICODE, Decoded, decode, encoding_of

_CREATE = "CREATE TABLE IF NOT EXISTS encodings (file INTEGER PRIMARY KEY, checksum, encoding)"
_Answer = tuple[
    int | None, str
]  # the checksum of the bytes that it was given for, and the encoding


class Encodings:
    """An answer holds for the same bytes. UTF-8 holds also after an edit, for as long as it fits."""

    def __init__(self, folder: Path) -> None:
        self._table = _Table(folder / "encodings.sqlite")
        weakref.finalize(self, self._table.close)

    def decode(self, path: str, data: bytes, name: str) -> Decoded:
        checksum, (known, encoding) = zlib.crc32(data), self._table.get(path)
        if known == checksum and (encoding in UNICODE or encoding in CODE_PAGES):
            return decode(data, name, encoding)
        if encoding == "utf-8":
            with suppress(AkmError, UnicodeError):
                if not data.decode(encoding).startswith("\ufeff"):
                    return decode(data, name, encoding)
        encoding = encoding_of(data)
        self._table.set(path, (checksum, encoding))
        return decode(data, name, encoding)

    def save(self) -> None:
        """Without this, the answers are written when the vault is let go."""
        self._table.save()

    def note_new(self, path: str) -> None:
        """A file that akm starts is UTF-8."""
        if not self._table.get(path)[1]:
            self._table.set(path, (None, "utf-8"))


class _Table:
    """Only speed depends on it, so any fault is an empty answer. New rows are written at the end."""

    def __init__(self, file: Path) -> None:
        self._file, self._new = file, dict[int, _Answer]()
        self._db: sqlite3.Connection | None = None

    def get(self, path: str) -> _Answer:
        if (key := _key(path)) in self._new:
            return self._new[key]
        with suppress(sqlite3.Error, OSError):
            query = "SELECT checksum, encoding FROM encodings WHERE file = ?"
            return self._open().execute(query, (key,)).fetchone() or (None, "")
        return None, ""

    def set(self, path: str, answer: _Answer) -> None:
        self._new[_key(path)] = answer

    def close(self) -> None:
        self.save()
        if self._db:
            self._db.close()

    def save(self) -> None:
        try:
            if rows := [(key, *answer) for key, answer in self._new.items()]:
                with self._open() as db:
                    db.executemany("REPLACE INTO encodings VALUES (?, ?, ?)", rows)
                self._new.clear()
        except (sqlite3.OperationalError, OSError):  # busy, or read-only
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            if self._file.parent.is_symlink() or self._file.is_symlink():
                raise PermissionError(self._file)
            if not self._file.exists():
                os.close(os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600))
            self._db = sqlite3.connect(self._file, timeout=0.05, check_same_thread=False)
            for setting in ("synchronous = OFF", "journal_mode = MEMORY", "trusted_schema = OFF"):
                self._db.execute(f"PRAGMA {setting}")
            self._db.execute(_CREATE)
        return self._db


def _key(path: str) -> int:
    """A digest, because a name may hold a secret."""
    return int.from_bytes(hashlib.blake2b(os.fsencode(path), digest_size=7).digest())
