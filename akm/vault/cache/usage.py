"""What sessions were given, and what was read, on this machine. No prompt is kept."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_CREATE = (
    "CREATE TABLE IF NOT EXISTS uses (address PRIMARY KEY, count, last) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS had (session, memo, time, PRIMARY KEY (session, memo)) WITHOUT ROWID",
)
_SESSION_DAYS = 30


class Usage:
    """No answer depends on it, so a file that is locked, read-only or damaged counts as empty."""

    def __init__(self, root: Path) -> None:
        self._file = root / ".akm" / "usage.sqlite"

    def counts(self) -> dict[str, int]:
        with self._open() as db:
            return dict(db.execute("SELECT address, count FROM uses"))
        return {}

    def had(self, session: str) -> set[str]:
        with self._open() as db:
            return {
                memo for (memo,) in db.execute("SELECT memo FROM had WHERE session = ?", [session])
            }
        return set()

    def count(self, addresses: Iterable[str]) -> None:
        sql = "INSERT INTO uses VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = ?2"
        with self._open() as db:
            db.executemany(sql, [(address, int(time.time())) for address in set(addresses)])

    def note_given(self, session: str, memos: Iterable[str], *, anew: bool = False) -> None:
        """A session that starts `anew`, as after compaction, has lost what it had."""
        now = int(time.time())
        with self._open() as db:
            if anew:
                db.execute(
                    "DELETE FROM had WHERE session = ? OR time < ?",
                    [session, now - _SESSION_DAYS * 86400],
                )
            db.executemany(
                "REPLACE INTO had VALUES (?, ?, ?)", [(session, memo, now) for memo in memos]
            )

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        is_own = (
            self._file.parent.is_dir()
            and not self._file.parent.is_symlink()
            and not self._file.is_symlink()
        )
        try:
            db = _prepared(self._file if is_own else ":memory:")
        except sqlite3.Error as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                self._file.unlink(missing_ok=True)
            db = _prepared(":memory:")
        with suppress(sqlite3.Error), closing(db), db:
            yield db


def _prepared(file: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=0.1)
    for statement in ("PRAGMA synchronous = OFF", "PRAGMA trusted_schema = OFF", *_CREATE):
        db.execute(statement)
    return db
