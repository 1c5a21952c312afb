"""The database of what the checks on single notes found."""

import json
from collections.abc import Callable, Iterable
from dataclasses import astuple
from functools import partial

from akm.findings import Finding
from akm.vault.cache.database import Cache
from akm.vault.cache.rows import Database, Row
from akm.vault.note import Note

NoteCheck = Callable[[Note], Iterable[Finding]]


def findings_database(check: NoteCheck, version: int) -> Database:
    """Describes the database of a check's findings. The check sees the note's secrets unmasked."""
    return Database(
        "checks",
        version,
        create=("CREATE TABLE findings (note, finding)", "CREATE INDEX by_note ON findings (note)"),
        forget=("DELETE FROM findings WHERE note = ?",),
        rows_of=partial(_rows_of, check),
        looks_for_secrets=True,
    )


def stored_findings(cache: Cache) -> list[Finding]:
    return [Finding(*json.loads(row)) for (row,) in cache.query("SELECT finding FROM findings")]


def _rows_of(check: NoteCheck, note: Note) -> list[Row]:
    insert = "INSERT INTO findings VALUES (?, ?)"
    return [Row(insert, [json.dumps(astuple(finding))]) for finding in check(note)]
