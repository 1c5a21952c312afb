"""What a database of the cache keeps of a note.

Rows are plain data, so a worker process can make them and another process can store them.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # the prompt hook imports this file
    from akm.vault.note import Note


class Row(NamedTuple):
    """One INSERT statement. Its first parameter is the note's id, and `values` are the others."""

    insert: str
    values: Sequence[object]


class Database(NamedTuple):
    """Describes one database of the cache.

    Raise `version` whenever `rows_of` would give something else for the same note. `rows_of` is
    pickled for the workers, so it cannot be a lambda.
    """

    name: str
    version: int
    create: tuple[str, ...]
    forget: tuple[str, ...]  # statements that take a note's id
    rows_of: Callable[["Note"], list[Row]]
    looks_for_secrets: bool = False  # any other database gets the note with its secrets masked
    patience: float = 300  # seconds to wait for another process, before it is built in memory
