"""Tells a note's story: what has happened to it, as far as the vault records that."""

import re
from dataclasses import dataclass, replace

from akm.vault.catalog import Address, Catalog
from akm.vault.lists import LOG
from akm.vault.note import Note
from akm.vault.said_again import retold_of
from akm.vault.standing import QUOTE

_LOGGED = re.compile(r"(?m)^- (\d{4}-\d\d-\d\d) \| ([^|\n]+) \| \[\[([^\]#|\n]+)#?([^\]|\n]*)")


@dataclass(frozen=True)
class Event:
    """One thing that happened to a note. `quote` is for the user's own words, where akm has them."""

    date: str
    event: str
    runtime: str | None
    quote: str | None = None


def story_of(note: Note, address: Address, catalog: Catalog) -> list[Event]:
    """Lists the log's lines on a note or an item, and each time that it was said again, oldest first.

    The log's first line names its writer. A group chat is not told what the user said elsewhere.
    """
    item = note.item(address.item or "")
    if item:
        writer = item.remark.by
        written = item.remark.date
        quote = item.remark.quote
        own_anchor = address.anchor
    else:
        writer = note.get("akmBy")
        written = note.get("date created")[:10] or note.get("akmReceived")
        quote = note.get(QUOTE)
        own_anchor = ""
    story = []
    for day, event, target, anchor in _LOGGED.findall(catalog.vault.read(LOG).text):
        if target.rpartition("/")[2] == note.stem and anchor == own_anchor:
            story.append(Event(day, event, None))
    if not story and written:
        story.append(Event(written, "Written", None))
    if story:
        story[0] = replace(story[0], runtime=writer or None, quote=quote or None)
    if not catalog.vault.listener.in_group:
        for each in retold_of(catalog.vault, Address.of_item(note.path, address.item), catalog):
            story.append(Event(each.day, each.event, each.instance, each.quote or None))
    return sorted(story, key=lambda event: event.date)
