"""Giving many bodies a new standing in one change.

Moving one item parses both lists again, so moving hundreds one by one would take many seconds.
Most of them need nothing but a new place, and those follow the first of their list in one step.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from akm.guards.proposed import FIELD
from akm.routing.rescope import rescope
from akm.text import markdown
from akm.text.similarity import body_key
from akm.vault import items
from akm.vault.audience import Standing
from akm.vault.cache.bodies import Body
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.items import Item
from akm.vault.layers import MEMORY, is_live
from akm.vault.memos import governing_words
from akm.vault.note import Note
from akm.vault.standing import stored_origin


def rescope_many(edit: VaultEdit, wanted: Mapping[Address, Standing]) -> dict[Address, Address]:
    """Gives each body its standing, and returns where each is afterwards."""
    parties: dict[tuple[str, str, Standing], list[Address]] = defaultdict(list)
    plain_ids = {path: _plain_ids(edit, edit.note(path)) for path in _lists_in(wanted)}
    alone = []
    for address, standing in wanted.items():
        item = edit.item(address)
        if item and item.id in plain_ids[address.path] and standing.is_kept:
            parties[address.path, item.remark.kind, standing].append(address)
        else:
            alone.append(address)
    places: dict[Address, Address] = {}
    for (_, _, standing), party in parties.items():
        places |= _move_together(edit, party, standing)
    for address in alone:
        places[address] = rescope(edit, address, wanted[address])
    return places


def _lists_in(wanted: Mapping[Address, Standing]) -> set[str]:
    """Gives the paths of the notes that hold the items among these addresses."""
    return {address.path for address in wanted if address.item}


def _plain_ids(edit: VaultEdit, note: Note) -> set[str | None]:
    """Picks the items of a list that have no pin, link or guard, and no heading that governs them."""
    if not is_live(note.path) or note.path.startswith(MEMORY):
        return set()
    sources = {source for source, _ in edit.catalog.backlinks(note.path)}
    mentions = "\n".join([*note.get_list(FIELD), *(edit.note(each).text for each in sources)])
    blocks = markdown.blocks(note.body, note.body_line)
    governed = {block.line for block in blocks if governing_words(note, block)}
    return {
        item.id
        for item in note.items
        if item.line not in governed and not item.remark.pinned and f"^{item.id}" not in mentions
    }


def _move_together(
    edit: VaultEdit, party: list[Address], standing: Standing
) -> dict[Address, Address]:
    """Moves the first item as any other is moved, and puts the rest right below it."""
    first, *rest = party
    arrival = rescope(edit, first, standing)
    leader = edit.item(arrival)
    if leader is None or arrival.path == first.path:
        return {first: arrival} | {old: rescope(edit, old, standing) for old in rest}
    taken = edit.text(arrival.path)
    followers = [item for item in map(edit.item, rest) if item and f"^{item.id}" not in taken]
    _take_out(edit, first.path, followers)
    arriving = [_with_origin(item, standing) for item in followers]
    edit.write(arrival.path, items.with_items_after(taken, leader, arriving))
    places = {first: arrival}
    for item in followers:
        edit.catalog.add_body(body_key(item.text), Body(arrival.path, item.id, standing.project))
        places[Address.of_item(first.path, item.id)] = Address.of_item(arrival.path, item.id)
    return places | {old: rescope(edit, old, standing) for old in rest if old not in places}


def _take_out(edit: VaultEdit, path: str, leaving: list[Item]) -> None:
    """Removes items from a list, the last one first so that the others keep their lines."""
    for item in sorted(leaving, key=lambda item: -item.line):
        edit.remove_item(path, item)


def _with_origin(item: Item, standing: Standing) -> Item:
    """Gives a copy of an item whose remark records this standing's origin."""
    origin = stored_origin(standing.origin, item.remark.by)
    return replace(item, remark=item.remark._replace(origin=origin))
