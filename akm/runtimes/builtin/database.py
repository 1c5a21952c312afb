"""Reading a runtime's own database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from akm.runtimes.transcripts import UnknownFormatError


def rows_of(path: Path, sql: str, *values: object) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            yield from db.execute(sql, values)
    except sqlite3.Error as error:
        raise UnknownFormatError from error
