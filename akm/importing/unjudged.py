"""The notes that an import has filed with no model. One may be refiled until the user touches it."""

from collections.abc import Callable

from akm.adapters.import_record import ImportRecord
from akm.text.similarity import body_key
from akm.vault.catalog import Address
from akm.vault.note import Note
from akm.vault.standing import TOPIC, standing_of

Reader = Callable[[str], Note]

# A refiling carries these over, or writes them anew.
_FIELDS_THAT_MAY_CHANGE = ("akmWhen", TOPIC, "akmOrigins", "date modified")


def mark_as_unjudged(record: ImportRecord, key: str, address: Address, read: Reader) -> None:
    """Records where an entry was filed, and what that body is like at this moment."""
    record.unjudged[key] = [address.path, address.anchor, _digest_of(address, read)]


def untouched_body(record: ImportRecord, key: str, read: Reader) -> Address | None:
    """Finds the body that an entry became, if no model has judged it and nobody has changed it."""
    match record.unjudged.get(key):
        case [path, anchor, digest] if _digest_of(Address(path, anchor), read) == digest:
            return Address(path, anchor)
    return None


def untouched_bodies(record: ImportRecord, read: Reader) -> dict[str, Address]:
    """Finds all the bodies that may still be refiled, by the keys of their entries."""
    found = {key: untouched_body(record, key, read) for key in record.unjudged}
    return {key: address for key, address in found.items() if address}


def keep_untouched(record: ImportRecord, bodies: dict[str, Address], read: Reader) -> None:
    """Records these bodies anew, after akm itself may have rewritten links in them."""
    notes = {address.path for address in bodies.values() if not address.item}
    for place, path in record.places.items():
        if path in notes and read(path).text:
            record.bodies[place] = body_key(read(path).body)
    record.unjudged = {}
    for key, address in bodies.items():
        mark_as_unjudged(record, key, address, read)


def _digest_of(address: Address, read: Reader) -> str:
    """Hashes a body's words and all that the user may have decided about it."""
    note = read(address.path)
    if address.item:
        item = note.item(address.item)
        return body_key(f"{item and item.text} {standing_of(note, address.item)}")
    fields = [each for each in note.header.fields.items() if each[0] not in _FIELDS_THAT_MAY_CHANGE]
    return body_key(f"{fields} {note.body}")
