"""Which notes there are, what they are called, and what links to what."""

import sqlite3
from functools import cached_property
from typing import NamedTuple

from akm.errors import AkmError
from akm.text.decoding import fold
from akm.text.links import link_key
from akm.text.similarity import body_key
from akm.vault.bodies import BODIES, Body, bodies_of
from akm.vault.cache import Cache, Part, fresh
from akm.vault.layers import ARCHIVE, SYSTEM, top_folder
from akm.vault.listing import scan
from akm.vault.note import Note, is_conflict_copy, stem_of
from akm.vault.resolver import Resolver
from akm.vault.vault import Vault

_ALIAS, _HEADING = 1, 2


class Entry(NamedTuple):
    path: str
    description: str
    layer: str
    type: str
    trust: str
    project: str
    status: str


class Address(NamedTuple):
    path: str
    anchor: str = ""

    @classmethod
    def of_item(cls, path: str, item: str | None) -> "Address":
        """The item with this block id, or the whole note when there is none."""
        return cls(path, f"^{item}" if item else "")

    @property
    def item(self) -> str | None:
        return self.anchor[1:] if self.anchor.startswith("^") else None


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    fields = map(note.get, ("akmType", "trustLevel", "akmProject", "akmStatus"))
    entry = (number, note.description, note.layer, *fields)
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", entry)
    names = [(fold(alias), _ALIAS, number) for alias in note.get_list("aliases")]
    names += [(fold(note.heading), _HEADING, number)] if note.heading else []
    db.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
    links = [(number, k.start, link_key(k.target), k.line, k.target, k.wiki) for k in note.links]
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", links)


CATALOG = Part(
    "catalog",
    version=2,
    create=(
        "CREATE TABLE entries (note INTEGER PRIMARY KEY, description, layer, type, trust, project,"
        " status)",
        "CREATE TABLE names (key, rank, note)",
        "CREATE TABLE links (note, start, key, line, target, wiki, PRIMARY KEY (note, start))"
        " WITHOUT ROWID",
        "CREATE INDEX names_by_note ON names (note)",
        "CREATE INDEX names_by_key ON names (key)",
        "CREATE INDEX links_by_key ON links (key)",
    ),
    forget=tuple(f"DELETE FROM {table} WHERE note = ?" for table in ("entries", "names", "links")),
    store=_store,
)


class Catalog:
    """The vault as it is now. `add` and `remove` lay a change's planned notes over that."""

    def __init__(self, vault: Vault, *parts: Part, under: str = "") -> None:
        self.vault = vault
        self.listing = scan(vault.root, under)
        caches = fresh(vault, self.listing, CATALOG, *parts)
        self._caches = dict(zip((CATALOG, *parts), caches, strict=True))
        self._query = caches[0].query
        self._planned: dict[str, list[Body]] = {}
        self._removed: set[str] = set()

    def cache(self, part: Part) -> Cache:
        if part not in self._caches:
            [self._caches[part]] = fresh(self.vault, self.listing, part)
        return self._caches[part]

    @cached_property
    def outsiders(self) -> list[str]:
        """The Markdown files and canvases that are no notes of a layer. Obsidian links them too."""
        return [
            path
            for path in self.listing.others
            if path.lower().endswith((".md", ".canvas")) and not path.startswith(f"{SYSTEM}/")
        ]

    @cached_property
    def files(self) -> Resolver:
        outsiders = set(self.outsiders)
        fallbacks = (path for path in self.listing.others if path not in outsiders)
        return Resolver([*self.listing.notes, *self.outsiders], fallbacks)

    @property
    def by_stem(self) -> dict[str, list[str]]:
        return self.files.by_stem

    def reserve(self, path: str) -> None:
        self.files.add(path)
        self._removed.discard(path)

    def add(self, note: Note) -> None:
        self.reserve(note.path)
        for key, item in bodies_of(note).items():
            self.add_body(key, Body(note.path, item, note.get("akmProject")))

    def add_body(self, key: str, body: Body) -> None:
        self._planned.setdefault(key, []).append(body)
        self._removed.discard(f"{body.path}#{body.item}")

    def remove(self, path: str) -> None:
        self.files.remove(path)
        self._removed.add(path)

    def remove_body(self, path: str, item: str | None) -> None:
        self._removed.add(f"{path}#{item}")

    def is_taken(self, key: str) -> bool:
        return bool(self.by_stem.get(key) or self._named(key, _ALIAS))

    def entries(self, where: str = "1", *values: object) -> list[Entry]:
        sql = f"SELECT path, entries.* FROM entries JOIN files ON id = note WHERE {where}"
        rows = sorted(self._query(sql, values))
        return [Entry(path, *rest) for path, _, *rest in rows if path in self.listing.notes]

    def holders(self, text: str) -> list[Body]:
        """Where this very text is kept already, outside the archive."""
        sql = "SELECT path, item, project FROM bodies JOIN files ON id = note WHERE key = ? ORDER BY path"
        key = body_key(text)
        rows = self.cache(BODIES).query(sql, [key])
        stored = [Body(*row) for row in rows if row[0] in self.listing.notes]
        return [
            body
            for body in stored + self._planned.get(key, [])
            if self._removed.isdisjoint([body.path, f"{body.path}#{body.item}"])
            and top_folder(body.path) != ARCHIVE
            and not is_conflict_copy(body.path)
        ]

    def resolve(self, target: str, source: str = "") -> list[str]:
        """What a link leads to: a file, else an alias or a first heading, which Obsidian ignores."""
        key = link_key(target).rstrip("/")
        found = self.files.resolve(target, source)
        return found or self._named(key, _ALIAS) or self._named(key, _HEADING)

    def find(self, reference: str) -> Address:
        """The one note that a NOTE argument names: a path, stem, wikilink or `stem#^id`."""
        target = reference.strip().removeprefix("!").removeprefix("[[").removesuffix("]]")
        target = target.replace("\\", "/").removeprefix(f"{self.vault.root.as_posix()}/")
        name, anchor = target, ""
        if not (paths := self.resolve(name)):
            name, _, anchor = target.partition("|")[0].partition("#")
            paths = self.resolve(name)
        paths = [path for path in paths if path.lower().endswith(".md")]
        paths = [path for path in paths if path in self.listing.notes] or paths
        if len(paths) > 1:
            message = f"`{name}` could be {' or '.join(paths[:5])}. Give its path."
            raise AkmError("note-ambiguous", message)
        if not paths:
            raise AkmError("note-not-found", f"No note is called `{name}`. Try `akm search`.")
        return Address(paths[0], anchor.strip())

    def link_target(self, path: str) -> str:
        """The shortest spelling that leads to this note alone."""
        stem = stem_of(path)
        return stem if self.by_stem.get(fold(stem), [path]) in ([], [path]) else path[:-3]

    def link_keys(self) -> set[str]:
        return {key for (key,) in self._query("SELECT DISTINCT key FROM links")}

    def links(self, where: str = "1", *values: object) -> list[tuple[str, int, str, bool]]:
        """The source, line, target and kind of links."""
        sql = f"SELECT path, line, target, wiki FROM links JOIN files ON id = note WHERE {where}"
        return [row for row in sorted(self._query(sql, values)) if row[0] in self.listing.notes]

    def backlinks(self, path: str) -> list[tuple[str, int]]:
        sql = "SELECT key FROM names JOIN files ON id = note WHERE path = ?"
        stem = fold(stem_of(path))
        names = {stem, *(key for (key,) in self._query(sql, [path]))}
        keys = names | self._paths_linked.get(stem, set())
        return sorted(
            (source, line)
            for key in keys
            for source, line, target, _ in self.links("key = ?", key)
            if source not in self._removed and self.resolve(target, source) == [path]
        )

    @cached_property
    def _paths_linked(self) -> dict[str, set[str]]:
        """The keys of the links that spell a path, by its last name."""
        found: dict[str, set[str]] = {}
        for key in self.link_keys():
            found.setdefault(key.rpartition("/")[2], set()).add(key)
        return found

    def _named(self, key: str, rank: int) -> list[str]:
        sql = "SELECT DISTINCT path FROM names JOIN files ON id = note WHERE key = ? AND rank = ?"
        paths = (path for (path,) in self._query(sql, [key, rank]))
        return sorted(p for p in paths if p in self.listing.notes and p not in self._removed)
