"""Reading a runtime's own database, which akm never writes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from akm.runtimes.transcripts import UnknownFormatError


def rows_of(path: Path, sql: str, *values: object) -> Iterator[Any]:
    """Yields the rows of a query, which unpack as tuples and convert to dictionaries.

    Bytes that are no UTF-8 become replacement characters.
    """
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.row_factory = sqlite3.Row
            yield from database.execute(sql, values)
    except sqlite3.Error as error:
        raise UnknownFormatError from error
