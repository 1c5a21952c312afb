"""The database of memos: the single notes and items that a session can be given.

The prompt hook reads it on every prompt, so this file imports next to nothing.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from akm.vault.audience import MINE, THE_USER, Listener, Origin, Standing
from akm.vault.cache import standings
from akm.vault.cache.standings import Query
from akm.vault.naming import project_key

# A memo of the kind `outside` is only named: a source, a note in the inbox, or what is not approved.
MemoKind = Literal[
    "preference", "rule", "fact", "decision", "handoff", "failure", "note", "outside", "pin"
]

NAME = "memos"
CREATE = (
    # With no type, `note` could not use its index in a comparison with another table's.
    "CREATE TABLE memos (number INTEGER PRIMARY KEY, note INTEGER, item, line, kind, project, text, summary,"
    " date, by, cue, layer, type, status, vital, pinned, target, origin, audience, place, name, topic,"
    " branch, imported)",
    standings.CREATE,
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
    status: str = ""  # `open`, `closed` or `done`
    vital: bool = False
    pinned: bool = False
    target: str = ""  # of a pin: its body's stem, and the item's `#^id`
    origin: Origin = "user"
    audience: str = MINE
    place: str = ""  # where it came from, if from outside
    name: str = ""  # opens its note with `show`, and quotes nothing of it
    topic: str = ""
    branch: str = ""  # of a handoff
    imported: bool = False

    @property
    def standing(self) -> Standing:
        return Standing(self.origin, self.audience, self.project)

    def only_named(self) -> "Memo":
        """The same memo with none of its words."""
        text = f"A note from {self.place}, not approved by the user. To read it: `show {self.name}`"
        return self._replace(kind="outside", text=text, summary=text, cue="", topic="", vital=False)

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
    """The memos as one listener may have them. What it may not hear is in no answer."""

    def __init__(self, query: Query, listener: Listener = THE_USER) -> None:
        self._query = query
        self.listener = listener

    def heard_by(self, listener: Listener) -> "Memos":
        return Memos(self._query, listener)

    @classmethod
    def as_they_are(cls, root: Path) -> "Memos | None":
        """With no scan, and no wait for a lock. None where this akm has stored nothing yet."""
        file = root / ".akm" / f"{NAME}.sqlite"
        if not file.is_file():
            return None
        db = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0.2)
        db.execute("PRAGMA trusted_schema = OFF")
        if not db.execute("SELECT 1 FROM sqlite_master WHERE sql = ?", CREATE[:1]).fetchall():
            return None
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

    def open_failures(self) -> list[str]:
        return [memo.path for memo in self._memos("kind = 'failure' AND status = 'open'")]

    def open_handoffs(self, *, before: str) -> list[Memo]:
        return self._memos("kind = 'handoff' AND status != 'done' AND date < ?", before)

    def of_note(self, path: str) -> list[Memo]:
        return self._memos("path = ?", path)

    def projects(self) -> set[str]:
        """The keys of the projects that have a memo or a repository."""
        sql = f"SELECT DISTINCT project FROM memos WHERE {standings.HEARD}"
        keys = {project for (project,) in self._query(sql, [self._heard])}
        if not self.listener.in_group:
            keys |= {project_key(name) for name, _ in self.repositories()}
        return keys - {""}

    def audiences(self) -> set[str]:
        return {audience for (audience,) in self._query("SELECT audience FROM standings", ())}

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

    def candidates(self, terms: Sequence[str], limit: int) -> list[tuple[Memo, Terms]]:
        """The best by BM25. A term has no quote in it."""
        ranked = self._query(
            "SELECT number FROM words CROSS JOIN memos ON number = words.rowid WHERE words MATCH ?"
            f" AND {standings.HEARD} AND status != 'done'"
            " ORDER BY bm25(words, 2.0, 2.0, 1.0) LIMIT ?",
            [" OR ".join(f'"{term}"' for term in terms), self._heard, limit],
        )
        sql = "SELECT cue, head, body FROM words WHERE rowid = ?"
        return [
            (self._memos("number = ?", n)[0], Terms(*self._query(sql, [n])[0])) for (n,) in ranked
        ]

    @cached_property
    def _heard(self) -> str:
        return standings.heard_by(self.listener, self._query)

    def _memos(self, where: str, *values: object) -> list[Memo]:
        rows = self._query(f"{_SELECT} WHERE {standings.HEARD} AND {where}", (self._heard, *values))
        return [self._as_given(Memo._make(row)) for row in rows]

    def _as_given(self, memo: Memo) -> Memo:
        if self.listener.share_of(memo.standing) == "name":
            return memo.only_named()
        return memo


def store(db: sqlite3.Connection, note: int, memo: Memo, terms: Terms) -> None:
    marks = ", ".join("?" * len(memo))
    added = db.execute(f"INSERT INTO memos VALUES (NULL, {marks})", (note, *memo[1:]))
    standings.store(db, memo.audience, memo.project)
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
