"""The database of each note's main fields, its other names, and its links."""

import sqlite3
from typing import NamedTuple

from akm.text.decoding import fold
from akm.text.links import link_key
from akm.vault.audience import MINE, Origin, Standing, covers
from akm.vault.cache.database import Cache, Database
from akm.vault.note import Note
from akm.vault.standing import standing_of

ALIAS, HEADING = 1, 2


class NoteSummary(NamedTuple):
    path: str
    description: str
    layer: str
    type: str
    trust: str
    project: str
    status: str
    guarded: str  # `yes` or empty
    origin: Origin
    audience: str

    @property
    def standing(self) -> Standing:
        return Standing(self.origin, self.audience, self.project)


class StoredLink(NamedTuple):
    source: str
    line: int
    target: str
    wiki: bool


def summaries(cache: Cache, equal: dict[str, str], *, deprecated: bool) -> list[NoteSummary]:
    """The notes whose fields, named as in `NoteSummary`, have these values."""
    conditions = [f"{field} = ?" for field in equal if field in NoteSummary._fields]
    where = " AND ".join([*conditions, "1" if deprecated else "trust != 'deprecated'"])
    sql = f"SELECT path, entries.* FROM entries JOIN files ON id = note WHERE {where} ORDER BY path"
    return [NoteSummary(path, *rest) for path, _, *rest in cache.query(sql, list(equal.values()))]


def kept_notes(cache: Cache) -> set[str]:
    """The notes that some of the user's own sessions may not hear."""
    sql = "SELECT path, audience FROM entries JOIN files ON id = note WHERE audience != ?"
    return {path for path, audience in cache.query(sql, [MINE]) if not covers(audience, MINE)}


def link_keys(cache: Cache) -> set[str]:
    return {key for (key,) in cache.query("SELECT DISTINCT key FROM links")}


def links(cache: Cache, key: str | None) -> list[StoredLink]:
    sql = "SELECT path, line, target, wiki FROM links JOIN files ON id = note"
    rows = cache.query(sql) if key is None else cache.query(f"{sql} WHERE key = ?", [key])
    return sorted(map(StoredLink._make, rows))


def other_names(cache: Cache, path: str) -> set[str]:
    sql = "SELECT key FROM names JOIN files ON id = note WHERE path = ?"
    return {key for (key,) in cache.query(sql, [path])}


def notes_called(cache: Cache, key: str, kind: int) -> list[str]:
    sql = "SELECT DISTINCT path FROM names JOIN files ON id = note WHERE key = ? AND rank = ?"
    return sorted(path for (path,) in cache.query(sql, [key, kind]))


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    standing = standing_of(note)
    entry = (
        number,
        note.description,
        note.layer,
        note.get("akmType"),
        note.get("trustLevel"),
        standing.project,
        note.get("akmStatus"),
        "yes" if note.get_list("akmGuards") else "",
        standing.origin,
        standing.audience,
    )
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry)
    names = [(fold(alias), ALIAS, number) for alias in note.get_list("aliases")]
    names += [(fold(note.heading), HEADING, number)] if note.heading else []
    db.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
    links = [(number, k.start, link_key(k.target), k.line, k.target, k.wiki) for k in note.links]
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", links)


HEADERS = Database(
    "catalog",
    version=4,
    create=(
        "CREATE TABLE entries (note INTEGER PRIMARY KEY, description, layer, type, trust, project,"
        " status, guarded, origin, audience)",
        "CREATE TABLE names (key, rank, note INTEGER)",
        "CREATE TABLE links (note, start, key, line, target, wiki, PRIMARY KEY (note, start))"
        " WITHOUT ROWID",
        "CREATE INDEX names_by_note ON names (note)",
        "CREATE INDEX names_by_key ON names (key)",
        "CREATE INDEX links_by_key ON links (key)",
    ),
    forget=tuple(f"DELETE FROM {table} WHERE note = ?" for table in ("entries", "names", "links")),
    store=_store,
)
