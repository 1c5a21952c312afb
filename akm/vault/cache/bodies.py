"""The database that finds the note or item which already holds an exact text."""

import sqlite3
from typing import NamedTuple

from akm.text.markdown import HEADING
from akm.text.similarity import body_key
from akm.vault.cache.database import Cache, Database
from akm.vault.note import Note


class Body(NamedTuple):
    """Where a text is kept: a whole note, or one item of it."""

    path: str
    item: str | None
    project: str


def bodies_of(note: Note) -> dict[str, str | None]:
    """The keys under which a text counts as already being in this note, with the item's id."""
    texts = [note.body]
    keys: dict[str, str | None] = {}
    if "^" in note.body and (items := [item for item in note.items if item.id]):
        keys = {body_key(item.text): item.id for item in items}
        # The body as it was before anything was appended.
        texts = ["\n".join(note.body.split("\n")[: items[0].line - note.body_line]), *texts]
    for text in map(str.strip, texts):
        if heading := HEADING.match(text):
            keys.setdefault(body_key(text[heading.end() :]), None)
        keys.setdefault(body_key(text), None)
    return keys


def bodies_with_key(cache: Cache, key: str) -> list[Body]:
    sql = (
        "SELECT path, item, project FROM bodies JOIN files ON id = note WHERE key = ? ORDER BY path"
    )
    return list(map(Body._make, cache.query(sql, [key])))


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    rows = [(number, key, item, note.get("akmProject")) for key, item in bodies_of(note).items()]
    db.executemany("INSERT INTO bodies VALUES (?, ?, ?, ?)", rows)


BODIES = Database(
    "bodies",
    version=3,
    create=(
        "CREATE TABLE bodies (note, key, item, project, PRIMARY KEY (note, key)) WITHOUT ROWID",
        "CREATE INDEX by_key ON bodies (key)",
    ),
    forget=("DELETE FROM bodies WHERE note = ?",),
    store=_store,
)
