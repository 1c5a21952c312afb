"""A note's story: what has happened to it, as far as the vault records that."""

import re
from dataclasses import dataclass

from akm.vault.catalog import Address, Catalog
from akm.vault.lists import LOG
from akm.vault.note import Note

_LOGGED = re.compile(r"(?m)^- (\d{4}-\d\d-\d\d) \| ([^|\n]+) \| \[\[([^\]#|\n]+)#?([^\]|\n]*)")


@dataclass(frozen=True)
class Event:
    """`quote` is for the user's own words, where akm has them."""

    date: str
    event: str
    runtime: str | None
    quote: str | None = None


def story_of(note: Note, address: Address, catalog: Catalog) -> list[Event]:
    """Lists the log's lines on a note or an item, oldest first. The first names its writer."""
    item = note.item(address.item or "")
    writer = (item.remark.by if item else note.get("akmBy")) or None
    day = item.remark.date if item else note.get("date created")[:10] or note.get("akmReceived")
    logged = [
        (date, event)
        for date, event, target, anchor in _LOGGED.findall(catalog.vault.read(LOG).text)
        if target.rpartition("/")[2] == note.stem and anchor == (address.anchor if item else "")
    ]
    if not logged:
        return [Event(day, "Written", writer)] if day else []
    return [Event(*logged[0], writer), *(Event(*each, None) for each in logged[1:])]
