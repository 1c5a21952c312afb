"""Keeping the database of memos up to date."""

import sqlite3

from akm.text.decoding import fold
from akm.vault.cache import memos
from akm.vault.cache.database import Database, catch_up, fresh
from akm.vault.cache.memos import Memos
from akm.vault.listing import just_written, scan
from akm.vault.note import Note
from akm.vault.vault import Vault


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    from akm.vault.memos import memos_in  # a warm brief reads no note

    for memo, terms in memos_in(note):
        memos.store(db, number, memo, terms)
    repositories = note.get_list("akmRepositories") if note.project else []
    memos.store_note(db, number, fold(note.stem), note.project, repositories)


MEMOS = Database(memos.NAME, 2, memos.CREATE, memos.FORGET, _store, patience=0.5)


def fresh_memos(vault: Vault, *under: str) -> Memos:
    """Up to date for these folders, or for the whole vault."""
    return Memos(fresh(vault, scan(vault.root, *under), MEMOS)[0].query)


def take_in(vault: Vault, paths: list[str]) -> None:
    """So that the very next prompt can recall what akm has just written."""
    if (listing := just_written(vault.root, paths)).under:
        catch_up(vault, listing, MEMOS, seconds=20)
