"""Reads a note once, and makes its rows for every database that needs them."""

from collections.abc import Sequence
from typing import NamedTuple

from akm.secrets import find_secrets
from akm.vault.cache.rows import Database, Row
from akm.vault.vault import Vault


class NoteToRead(NamedTuple):
    """A note that is new or has changed, with the databases that do not know that yet."""

    path: str
    databases: Sequence[Database]


class NoteRows(NamedTuple):
    """What reading a note gave. `rows` has a list for each database that asked, by its name."""

    rows: dict[str, list[Row]]
    is_unreadable: bool = False
    has_secret_name: bool = False


def read_rows(vault: Vault, wanted: NoteToRead) -> NoteRows:
    """Reads a note and makes its rows. A note with a secret in its name is not read."""
    if find_secrets(wanted.path):
        return NoteRows({}, has_secret_name=True)
    note = vault.read_listed(wanted.path)
    masked = note.masked
    rows = {}
    for database in wanted.databases:
        if database.looks_for_secrets:
            rows[database.name] = database.rows_of(note)
        else:
            rows[database.name] = database.rows_of(masked)
    return NoteRows(rows, is_unreadable=bool(note.unreadable))
