"""Records what sessions were given, and what was read, on this machine. No prompt is kept."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

UNKNOWN_SESSION = "?"  # stands for the sessions that ask for their brief with a command

_CREATE = (
    "CREATE TABLE IF NOT EXISTS uses (address PRIMARY KEY, count, last) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS had (session, memo, time, PRIMARY KEY (session, memo)) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS recalled (session, memo, time, PRIMARY KEY (session, memo))"
    " WITHOUT ROWID",
)
_SECONDS_TO_REMEMBER_A_SESSION = 30 * 24 * 60 * 60
_SECONDS_TO_WAIT_FOR_A_LOCK = 0.1


class Usage:
    """Records how often each memo is used, and which memos each session has had.

    No answer depends on it, so a file that is locked, read-only or damaged counts as empty.
    """

    def __init__(self, root: Path) -> None:
        self._file = root / ".akm" / "usage.sqlite"

    def counts(self) -> dict[str, int]:
        """Returns how often each note or item was recalled or opened, by its address."""
        with self._open() as db:
            return dict(db.execute("SELECT address, count FROM uses"))
        return {}

    def had(self, session: str) -> set[str]:
        """Returns the memos that a session has been given."""
        with self._open() as db:
            rows = db.execute("SELECT memo FROM had WHERE session = ?", [session])
            return {memo for (memo,) in rows}
        return set()

    def reached(self) -> set[str]:
        """Returns the memos that any session was given in full, or that were recalled or opened."""
        with self._open() as db:
            rows = db.execute("SELECT memo FROM had UNION SELECT address FROM uses")
            return {memo for (memo,) in rows}
        return set()

    def had_before(self, session: str, moment: float) -> set[str]:
        """Returns the memos that a session was given at its start, or by a prompt before a time."""
        with self._open() as db:
            sql = (
                "SELECT memo FROM had WHERE session = ?1"
                " EXCEPT SELECT memo FROM recalled WHERE session = ?1 AND time >= ?2"
            )
            return {memo for (memo,) in db.execute(sql, [session, int(moment)])}
        return set()

    def count(self, addresses: Iterable[str]) -> None:
        """Adds one use to each of these notes or items."""
        sql = "INSERT INTO uses VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = ?2"
        with self._open() as db:
            db.executemany(sql, [(address, int(time.time())) for address in set(addresses)])

    def note_given(self, session: str, memos: Iterable[str], *, anew: bool = False) -> None:
        """Records that a session was given these memos.

        A session that starts `anew`, as after compaction, has lost what it had before.
        """
        now = int(time.time())
        with self._open() as db:
            if anew:
                oldest = now - _SECONDS_TO_REMEMBER_A_SESSION
                db.execute("DELETE FROM had WHERE session = ? OR time < ?", [session, oldest])
                db.execute("DELETE FROM recalled WHERE time < ?", [oldest])
            db.executemany(
                "REPLACE INTO had VALUES (?, ?, ?)", [(session, memo, now) for memo in memos]
            )

    def note_recalled(self, session: str, memos: list[str]) -> None:
        """Records that a prompt has brought these memos into a session, and when one first did."""
        rows = [(session, memo, int(time.time())) for memo in memos]
        with self._open() as db:
            db.executemany("REPLACE INTO had VALUES (?, ?, ?)", rows)
            db.executemany("INSERT OR IGNORE INTO recalled VALUES (?, ?, ?)", rows)

    def forget(self) -> None:
        """Deletes the whole record."""
        self._file.unlink(missing_ok=True)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """Opens the database for one transaction. An error of SQLite ends the block in silence."""
        folder = self._file.parent
        place: Path | str = self._file
        if not folder.is_dir() or folder.is_symlink() or self._file.is_symlink():
            place = ":memory:"
        try:
            db = _connect(place)
        except sqlite3.Error as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                self._file.unlink(missing_ok=True)
            db = _connect(":memory:")
        with suppress(sqlite3.Error), closing(db), db:
            yield db


def _connect(file: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK)
    for statement in ("PRAGMA synchronous = OFF", "PRAGMA trusted_schema = OFF", *_CREATE):
        db.execute(statement)
    return db
