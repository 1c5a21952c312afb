"""The part of the cache that remembers each file's encoding, so that chardet is asked once."""

import os
import sqlite3
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from akm.errors import AkmError
from akm.text.decoding import CODE_PAGES, UNICODE, Decoded, decode, encoding_of, printable

_CREATE = "CREATE TABLE IF NOT EXISTS encodings (file PRIMARY KEY, content, encoding) WITHOUT ROWID"


class Encodings:
    """An answer holds for the bytes that it was given for. UTF-8 holds for as long as it fits."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "encodings.sqlite"

    def __del__(self) -> None:
        if db := vars(self).get("_db"):
            with suppress(sqlite3.Error):
                db.close()

    def decode(self, path: str, data: bytes, name: str) -> Decoded:
        content = zlib.crc32(data)
        for known, encoding in self._run(
            "SELECT content, encoding FROM encodings WHERE file = ?", path
        ):
            if known == content and encoding in (*UNICODE, *CODE_PAGES):
                return decode(data, name, encoding)
            if encoding == "utf-8":
                with suppress(AkmError):
                    file = decode(data, name, encoding)
                    if printable(file.raw) == file.raw and not file.raw.startswith("\ufeff"):
                        return file
        encoding = encoding_of(data)
        self._run("REPLACE INTO encodings VALUES (?, ?, ?)", path, content, encoding)
        return decode(data, name, encoding)

    def note_new(self, path: str) -> None:
        """A file that akm starts is UTF-8."""
        self._run("INSERT OR IGNORE INTO encodings VALUES (?, NULL, 'utf-8')", path)

    def _run(self, sql: str, path: str, *values: object) -> list[tuple[int, str]]:
        """Only speed depends on this table, so a fault is an empty answer. Names are kept hashed."""
        try:
            key = zlib.crc32(name := os.fsencode(path)) << 31 ^ zlib.adler32(name)
            return self._db.execute(sql, (key, *values)).fetchall() if self._db else []
        except sqlite3.OperationalError:  # busy, or read-only
            return []
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()
            return []

    @cached_property
    def _db(self) -> sqlite3.Connection | None:
        if self._file.parent.is_symlink() or self._file.is_symlink():
            return None
        try:
            if not self._file.exists():
                os.close(os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600))
        except OSError:
            return None
        db = sqlite3.connect(self._file, timeout=0.02, isolation_level=None)
        for setting in ("synchronous = OFF", "journal_mode = MEMORY", "trusted_schema = OFF"):
            db.execute(f"PRAGMA {setting}")
        db.execute(_CREATE)
        return db
