"""Keeping the database of memos up to date."""

import sqlite3
from collections.abc import Iterable

from akm.text.decoding import fold
from akm.vault.cache import memos
from akm.vault.cache.database import Database, catch_up, fresh
from akm.vault.cache.memos import Memos
from akm.vault.layers import PROJECTS
from akm.vault.listing import just_written, scan, scan_all
from akm.vault.note import Note
from akm.vault.vault import Vault


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    from akm.vault.memos import memos_in  # a warm brief reads no note

    for memo, terms in memos_in(note):
        memos.store(db, number, memo, terms)
    # Only a project's own note may say which repository is the project's.
    is_projects_own = note.path.rpartition("/")[0] == PROJECTS and note.project
    repositories = note.get_list("akmRepositories") if is_projects_own else []
    memos.store_note(db, number, fold(note.stem), note.project, repositories)


MEMOS = Database(memos.NAME, 4, memos.CREATE, memos.FORGET, _store, patience=0.5)


def fresh_memos(vault: Vault, *under: str) -> Memos:
    """The memos for the vault's listener, up to date for these folders or for the whole vault."""
    listing = scan(vault.root, *under) if under else scan_all(vault.root)
    [cache] = fresh(vault, listing, MEMOS)
    return Memos(cache.query, vault.listener)


def memos_of(notes: Iterable[Note]) -> Memos:
    """In memory, for notes that are only planned."""
    db = sqlite3.connect(":memory:")
    for statement in ("CREATE TABLE files (id INTEGER PRIMARY KEY, path)", *memos.CREATE):
        db.execute(statement)
    for number, note in enumerate(notes):
        db.execute("INSERT INTO files VALUES (?, ?)", (number, note.path))
        _store(db, number, note.masked)
    return Memos(lambda sql, values: db.execute(sql, values).fetchall())


def take_in(vault: Vault, paths: list[str]) -> None:
    """So that the very next prompt can recall what akm has just written."""
    if (listing := just_written(vault.root, paths)).under:
        catch_up(vault, listing, MEMOS, seconds=20)
