"""The database of memos: the single notes and items that a session can be given.

The prompt hook reads it on every prompt, so this file imports next to nothing.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

Query = Callable[[str, Sequence[object]], list[Any]]
# `outside` is a source or a note in the inbox: it may be named, and its text is never given.
MemoKind = Literal[
    "preference", "rule", "fact", "decision", "handoff", "failure", "note", "outside", "pin"
]

NAME = "memos"
CREATE = (
    # With no type, `note` could not use its index in a comparison with another table's.
    "CREATE TABLE memos (number INTEGER PRIMARY KEY, note INTEGER, item, line, kind, project, text, summary,"
    " date, by, cue, layer, type, status, personal, vital, pinned, target)",
    "CREATE INDEX memos_by_note ON memos (note)",
    "CREATE INDEX memos_by_kind ON memos (kind, project, vital, date)",
    "CREATE INDEX memos_by_project ON memos (project)",
    "CREATE VIRTUAL TABLE words USING fts5(cue, head, body, tokenize = ascii, detail = column)",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 33554432)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)",
    "CREATE TABLE stems (note INTEGER PRIMARY KEY, stem)",
    "CREATE INDEX by_stem ON stems (stem)",
    "CREATE TABLE repositories (note, project, repository)",
)
FORGET = (
    "DELETE FROM words WHERE rowid IN (SELECT number FROM memos WHERE note = ?)",
    "DELETE FROM memos WHERE note = ?",
    "DELETE FROM stems WHERE note = ?",
    "DELETE FROM repositories WHERE note = ?",
)


class Memo(NamedTuple):
    """`text` is what recall gives, and `summary` the line in a brief. `project` is a key."""

    path: str
    item: str | None
    line: int
    kind: MemoKind
    project: str
    text: str
    summary: str
    date: str
    by: str = ""
    cue: str = ""
    layer: str = ""
    type: str = ""
    status: str = ""  # `open`, `closed` or `done`; `current` or `older` where two seem to disagree
    personal: bool = False
    vital: bool = False
    pinned: bool = False
    target: str = ""  # of a pin: its body's stem, and the item's `#^id`

    @property
    def address(self) -> str:
        return f"{self.path}#^{self.item}" if self.item else self.path

    @property
    def identity(self) -> str:
        """A note that was written by hand may hold several memos that have no id."""
        return self.address if self.item or not self.line else f"{self.path}:{self.line}"


class Terms(NamedTuple):
    """Each is a text of blank-separated terms."""

    cue: str
    head: str
    body: str


_COLUMNS = ", ".join(Memo._fields)
_SELECT = f"SELECT {_COLUMNS} FROM memos JOIN files ON id = note"


class Memos:
    def __init__(self, query: Query) -> None:
        self._query = query

    @classmethod
    def as_they_are(cls, root: Path) -> "Memos | None":
        """With no scan, and no wait for a lock. None where nothing has been stored yet."""
        file = root / ".akm" / f"{NAME}.sqlite"
        if not file.is_file():
            return None
        db = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0.2)
        db.execute("PRAGMA trusted_schema = OFF")
        return cls(lambda sql, values: db.execute(sql, values).fetchall())

    def all(self) -> list[Memo]:
        return self._memos("1")

    def of_kinds(self, kinds: Sequence[MemoKind], project: str, newest: int) -> list[Memo]:
        """The newest of each kind that belong to exactly this project, or to none."""
        where = "kind = ? AND project = ? ORDER BY vital DESC, date DESC, path, iif(item IS NULL, line, -line) LIMIT ?"
        return [memo for kind in kinds for memo in self._memos(where, kind, project, newest)]

    def called(self, stem: str) -> list[Memo]:
        """Those of the notes with this file name."""
        return self._memos("note IN (SELECT note FROM stems WHERE stem = ?)", stem)

    def has_note(self, stem: str) -> bool:
        return bool(self._query("SELECT 1 FROM stems WHERE stem = ?", [stem]))

    def count(self) -> int:
        return int(self._query("SELECT count(*) FROM memos", ())[0][0])

    def open_failures(self) -> int:
        sql = "SELECT count(*) FROM memos WHERE kind = 'failure' AND status = 'open'"
        return int(self._query(sql, ())[0][0])

    def doubtful(self, old: str) -> list[Memo]:
        """The overruled ones, and the handoffs from before this day that are still open."""
        overruled = self._memos("kind IN ('preference', 'rule') AND status = 'older'")
        return overruled + self._memos("kind = 'handoff' AND status != 'done' AND date < ?", old)

    def has_project(self, project: str) -> bool:
        return bool(self._query("SELECT 1 FROM memos WHERE project = ? LIMIT 1", [project]))

    def projects_with_rules(self) -> list[str]:
        sql = "SELECT DISTINCT project FROM memos WHERE kind IN ('preference', 'rule') AND project != ''"
        return [project for (project,) in self._query(sql, ())]

    def repositories(self) -> list[tuple[str, str]]:
        """Each project's name, with a repository that its note lists."""
        return self._query("SELECT project, repository FROM repositories ORDER BY 1, 2", ())

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many memos each term stands, if in any."""
        sql = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._query(sql, [json.dumps(list(terms))]))

    def candidates(
        self, terms: Sequence[str], project: str, limit: int, *, shared: bool
    ) -> list[tuple[Memo, Terms]]:
        """The best by BM25 that may be given in this project. A term has no quote in it."""
        ranked = self._query(
            "SELECT number FROM words CROSS JOIN memos ON number = words.rowid WHERE words MATCH ?"
            " AND project IN ('', ?) AND status != 'done' AND NOT (personal AND ?)"
            " ORDER BY bm25(words, 2.0, 2.0, 1.0) LIMIT ?",
            [" OR ".join(f'"{term}"' for term in terms), project, shared, limit],
        )
        sql = "SELECT cue, head, body FROM words WHERE rowid = ?"
        return [
            (self._memos("number = ?", n)[0], Terms(*self._query(sql, [n])[0])) for (n,) in ranked
        ]

    def _memos(self, where: str, *values: object) -> list[Memo]:
        return list(map(Memo._make, self._query(f"{_SELECT} WHERE {where}", values)))


def store(db: sqlite3.Connection, note: int, memo: Memo, terms: Terms) -> None:
    marks = ", ".join("?" * len(memo))
    added = db.execute(f"INSERT INTO memos VALUES (NULL, {marks})", (note, *memo[1:]))
    if memo.kind != "pin":
        db.execute(
            "INSERT INTO words (rowid, cue, head, body) VALUES (?, ?, ?, ?)",
            (added.lastrowid, *terms),
        )


def store_note(
    db: sqlite3.Connection, note: int, stem: str, project: str, repositories: list[str]
) -> None:
    db.execute("INSERT INTO stems VALUES (?, ?)", (note, stem))
    db.executemany(
        "INSERT INTO repositories VALUES (?, ?, ?)",
        [(note, project, each) for each in repositories],
    )
