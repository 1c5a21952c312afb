"""Keeps a query to the rows that a listener may hear.

A vault has few different pairs of audience and project. Each database lists them, so the listener
decides once for each pair, and SQL does the rest.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from akm.vault.audience import Listener, Standing
from akm.vault.cache.rows import Row

Query = Callable[[str, Sequence[object]], list[Any]]

CREATE = "CREATE TABLE standings (audience, project, PRIMARY KEY (audience, project)) WITHOUT ROWID"
# The condition on a row. Its one parameter comes from `heard_by`.
HEARD = "audience || ' ' || project IN (SELECT value FROM json_each(?))"


def row_for(audience: str, project: str) -> Row:
    """Makes the row that lists this pair. The row belongs to no note, so it skips the note's id."""
    return Row("INSERT OR IGNORE INTO standings VALUES (?2, ?3)", (audience, project))


def heard_by(listener: Listener, query: Query) -> str:
    """Lists the pairs that the listener hears, as the parameter for `HEARD`."""
    pairs = query("SELECT audience, project FROM standings", ())
    heard = [
        f"{audience} {project}"
        for audience, project in pairs
        if listener.hears(Standing(audience=audience, project=project))
    ]
    return json.dumps(heard)
