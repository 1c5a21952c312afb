"""The database of what the checks on single notes found."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import astuple

from akm.findings import Finding
from akm.vault.cache.database import Cache, Database
from akm.vault.note import Note


def findings_database(check: Callable[[Note], Iterable[Finding]], version: int) -> Database:
    """`check` gets the note with its secrets unmasked, so that it can report them."""

    def store(db: sqlite3.Connection, number: int, note: Note) -> None:
        rows = [(number, json.dumps(astuple(finding))) for finding in check(note)]
        db.executemany("INSERT INTO findings VALUES (?, ?)", rows)

    return Database(
        "checks",
        version,
        create=("CREATE TABLE findings (note, finding)", "CREATE INDEX by_note ON findings (note)"),
        forget=("DELETE FROM findings WHERE note = ?",),
        store=store,
        looks_for_secrets=True,
    )


def stored_findings(cache: Cache) -> list[Finding]:
    return [Finding(*json.loads(row)) for (row,) in cache.query("SELECT finding FROM findings")]
