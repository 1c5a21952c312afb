"""What is known about each note, kept in SQLite and brought up to date on every use.

The cache is several databases, one file each, so a command builds only what it reads. Any can be
deleted at any time. One that is damaged, or from another version, is built again; one that cannot
be written is kept in memory.
"""

import contextlib
import math
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from akm.errors import AkmError
from akm.progress import track
from akm.secrets import find_secrets
from akm.vault.listing import UNSETTLED, Listing
from akm.vault.note import Note
from akm.vault.vault import Vault

_FILES = "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER)"


@dataclass(frozen=True)
class Database:
    """Raise `version` whenever `store` would write something else for the same note."""

    name: str
    version: int
    create: tuple[str, ...]
    forget: tuple[str, ...]  # statements that take a note's id
    store: Callable[[sqlite3.Connection, int, Note], None]
    looks_for_secrets: bool = False  # any other database gets the note with its secrets masked
    patience: float = 300  # seconds to wait for another process, before it is built in memory


class Cache:
    """One database, open. Make it with `fresh`."""

    def __init__(self, vault: Vault, listing: Listing, database: Database) -> None:
        self._vault, self._listing, self._database = vault, listing, database
        self._file = vault.journal.folder / f"{database.name}.sqlite"
        self._version = (
            zlib.crc32(
                repr((database.version, database.create, vault.config.allow_secrets)).encode()
            )
            >> 1
        )
        self._db = sqlite3.connect(":memory:", isolation_level=None)

    def __del__(self) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._db.close()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError:
            self._discard()
            _refresh(self._vault, self._listing, [self])
            return self._db.execute(sql, parameters).fetchall()

    def _open(self, *, on_disk: bool, patience: float) -> None:
        self._db.close()
        if on_disk:
            self._vault.journal.prepare()
            flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
            if not self._file.exists() or self._file.is_symlink():
                os.close(os.open(self._file, flags, 0o600))
        place = self._file if on_disk else ":memory:"
        self._db = sqlite3.connect(place, timeout=patience, isolation_level=None)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("PRAGMA trusted_schema = OFF")
        self._db.execute("PRAGMA cache_size = -32000")
        if self._db.execute("PRAGMA user_version").fetchone()[0] != self._version:
            self._create()

    def _create(self) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        if self._db.execute("PRAGMA user_version").fetchone()[0] != self._version:
            for statement in (_FILES, *self._database.create):  # fails on another version's tables
                self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {self._version}")
        self._db.execute("COMMIT")

    def _discard(self) -> None:
        self._db.close()
        for suffix in ("-journal", ""):
            with contextlib.suppress(OSError):
                os.unlink(f"{self._file}{suffix}")

    def _outdated(self) -> set[str]:
        notes, sql = self._listing.notes, "SELECT path, stamp FROM files"
        known = {} if self._listing.under else dict(self._db.execute(sql))
        for start in self._listing.under:
            known.update(
                self._db.execute(
                    f"{sql} WHERE path >= ? AND path < ?", (start, f"{start}\U0010ffff")
                )
            )
        if known == notes and UNSETTLED not in notes.values():
            return set()
        changed = {p for p, stamp in notes.items() if known.get(p) != stamp or stamp == UNSETTLED}
        # Another process may have filed a note since our scan.
        gone = known.keys() - notes.keys()
        outside = set(filter(os.path.isabs, gone))
        missing = {p for p in gone - outside if not _is_plain_file(f"{self._vault.root}/{p}")}
        return changed | missing | (outside if self._listing.in_place else set())

    def _update(self, path: str, note: Note | None) -> None:
        for row in self._db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
            for statement in (*self._database.forget, "DELETE FROM files WHERE id = ?"):
                self._db.execute(statement, row)
        if note is not None:
            stamp = UNSETTLED if note.unreadable else self._listing.notes[path]
            added = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?)", (path, stamp))
            self._database.store(self._db, added.lastrowid or 0, note)


def fresh(vault: Vault, listing: Listing, *databases: Database) -> list[Cache]:
    """Open these, up to date with `listing`. A changed note is read once for all of them."""
    caches = [Cache(vault, listing, database) for database in databases]
    _refresh(vault, listing, caches)
    return caches


def catch_up(vault: Vault, listing: Listing, database: Database, seconds: float) -> None:
    """Do as much as fits in that time, and keep it. Where another process is at it, do nothing."""
    cache = Cache(vault, listing, database)
    with contextlib.suppress(OSError, AkmError, sqlite3.DatabaseError):
        _synchronise(vault, listing, [cache], on_disk=True, seconds=seconds)


def _refresh(vault: Vault, listing: Listing, caches: list[Cache]) -> None:
    for _ in range(2):
        try:
            return _synchronise(vault, listing, caches, on_disk=True)
        except (OSError, AkmError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                break
            for cache in caches:
                cache._discard()
    return _synchronise(vault, listing, caches, on_disk=False)


def _synchronise(
    vault: Vault, listing: Listing, caches: list[Cache], *, on_disk: bool, seconds: float = math.inf
) -> None:
    work: list[tuple[Cache, set[str]]] = []
    deadline = time.monotonic() + seconds
    for cache in sorted(caches, key=lambda cache: cache._database.name):  # one lock order for all
        cache._open(on_disk=on_disk, patience=min(cache._database.patience, seconds))
        if outdated := cache._outdated():
            cache._db.execute("BEGIN IMMEDIATE")
            # Whoever held the lock has probably just done a large job for us.
            work.append((cache, cache._outdated() if len(outdated) > 100 else outdated))
    for path in _tracked({path for _, outdated in work for path in outdated}):
        if time.monotonic() > deadline:
            break
        if path in listing.notes and find_secrets(path):
            listing.secret_names.add(path)
        kept = path in listing.notes and path not in listing.secret_names
        note = vault.read_listed(path) if kept else None
        masked = note.masked if note else None
        for cache, outdated in work:
            if path in outdated:
                cache._update(path, note if cache._database.looks_for_secrets else masked)
    for cache, _ in work:
        cache._db.execute("COMMIT")
    vault.encodings.save()


def _tracked(paths: set[str]) -> Iterable[str]:
    return track(sorted(paths), "Reading notes", least=500)


def _is_plain_file(path: str) -> bool:
    """Under this very name: a file system that ignores case also finds it under its old one."""
    folder, name = os.path.split(path)
    return os.path.isfile(path) and os.path.realpath(path) == path and name in os.listdir(folder)
