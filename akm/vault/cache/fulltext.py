"""The full-text part of the cache. SQLite gets ready-made terms, line by line."""

import math
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from akm.text.decoding import fold
from akm.text.remark import with_cues_only
from akm.text.terms import joined_terms
from akm.vault.audience import Listener
from akm.vault.cache import standings
from akm.vault.cache.database import Cache, Database
from akm.vault.layers import ARCHIVE, INBOX, top_folder
from akm.vault.naming import project_key
from akm.vault.note import Note, is_conflict_copy
from akm.vault.standing import TOPIC, standing_of

_WEIGHTS = "3.0, 2.0, 1.0"  # names, description and tags, body


class Filter(NamedTuple):
    """`retired` takes in archived and superseded notes."""

    layer: str | None = None
    tag: str | None = None
    project: str | None = None
    retired: bool = False


class Match(NamedTuple):
    """`lines` has the terms of each line of the body, which starts at `body_line`."""

    path: str
    score: float
    description: str
    body_line: int
    lines: list[str]


def rarity(cache: Cache, terms: Sequence[str]) -> dict[str, float]:
    """The inverse document frequency of those terms that some note has."""
    [(total,)] = cache.query("SELECT count(*) FROM facts")
    marks = ", ".join("?" * len(terms))
    rows = cache.query(f"SELECT term, doc FROM vocabulary WHERE term IN ({marks})", terms)
    return {term: math.log(1 + (total - n + 0.5) / (n + 0.5)) for term, n in rows}


def best_matches(
    cache: Cache, listener: Listener, terms: Sequence[str], limit: int, only: Filter
) -> list[Match]:
    """Notes with any of the terms, by BM25. A term has no quote in it, so it is never syntax."""
    if not terms:
        return []
    conditions = {
        "layer = ?": only.layer,
        "instr(tags, ?)": only.tag and f"\n{fold(only.tag).lstrip('#')}/",
        "project = ?": only.project and project_key(only.project),
    }
    values = [value for value in conditions.values() if value]
    where = " AND ".join(
        [*filter(conditions.get, conditions), "1" if only.retired else "NOT retired"]
    )
    where += f" AND {standings.HEARD}"
    values.append(standings.heard_by(listener, cache.query))
    ranked = cache.query(
        f"SELECT id, path, -bm25(words, {_WEIGHTS}) AS score FROM words"
        " CROSS JOIN facts ON note = words.rowid CROSS JOIN files ON id = note"
        f" WHERE words MATCH ? AND {where} ORDER BY score DESC, path LIMIT ?",
        [" OR ".join(f'"{term}"' for term in terms), *values, limit],
    )
    details = "SELECT description, body_line, body FROM abstracts, words WHERE note = ?1 AND words.rowid = ?1"
    return [
        Match(path, score, description, body_line, body.split("\n"))
        for number, path, score in ranked
        for description, body_line, body in cache.query(details, [number])
    ]


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    tags = [fold(tag).lstrip("#") for tag in note.get_list("tags")]
    names = " ".join([note.title, note.stem, *note.get_list("aliases")])
    about = " ".join([note.get("description"), note.get("akmWhen"), note.get(TOPIC), *tags])
    body = "\n".join(map(joined_terms, with_cues_only(note.body).split("\n")))
    db.execute(
        "INSERT INTO words (rowid, names, about, body) VALUES (?, ?, ?, ?)",
        (number, joined_terms(names), joined_terms(about), body),
    )
    folder = top_folder(note.path)
    retired = (
        folder == ARCHIVE or note.get("trustLevel") == "deprecated" or is_conflict_copy(note.path)
    )
    layer = "inbox" if folder == INBOX else note.layer
    audience = standing_of(note).audience
    facts = (
        number,
        layer,
        project_key(note.project),
        "".join(f"\n{tag}/" for tag in tags),
        retired,
        audience,
    )
    db.execute("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", facts)
    standings.store(db, audience, project_key(note.project))
    db.execute("INSERT INTO abstracts VALUES (?, ?, ?)", (number, note.description, note.body_line))


FULLTEXT = Database(
    "search",
    version=4,
    create=(
        "CREATE VIRTUAL TABLE words USING fts5(names, about, body, tokenize = ascii)",
        # Few, large segments: merging them would dominate the first build of a large vault.
        "INSERT INTO words (words, rank) VALUES ('hashsize', 33554432)",
        "INSERT INTO words (words, rank) VALUES ('automerge', 12)",
        "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)",
        "CREATE TABLE facts (note INTEGER PRIMARY KEY, layer, project, tags, retired, audience)",
        standings.CREATE,
        "CREATE TABLE abstracts (note INTEGER PRIMARY KEY, description, body_line)",
    ),
    forget=(
        "DELETE FROM words WHERE rowid = ?",
        "DELETE FROM facts WHERE note = ?",
        "DELETE FROM abstracts WHERE note = ?",
    ),
    store=_store,
)


def notes_with_phrases(cache: Cache, phrases: Sequence[Sequence[str]], limit: int) -> list[str]:
    """The notes whose bodies have most of these runs of terms."""
    query = " OR ".join(f'body: "{" ".join(phrase)}"' for phrase in phrases)
    sql = (
        "SELECT path FROM words CROSS JOIN facts ON note = words.rowid CROSS JOIN files ON id = note"
        " WHERE words MATCH ? AND NOT retired ORDER BY bm25(words), path LIMIT ?"
    )
    return [path for (path,) in cache.query(sql, [query, limit])]
