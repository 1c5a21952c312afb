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


def _digest_of(address: Address, read: Reader) -> str:
    """Hashes a body's words and all that the user may have decided about it."""
    note = read(address.path)
    if address.item:
        item = note.item(address.item)
        return body_key(f"{item and item.text} {standing_of(note, address.item)}")
    fields = [each for each in note.header.fields.items() if each[0] not in _FIELDS_THAT_MAY_CHANGE]
    return body_key(f"{fields} {note.body}")
