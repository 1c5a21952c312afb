"""The header that a note has in a bundle."""

import re
from urllib.parse import quote, unquote

from akm.exporting.places import FIRST_VERSION
from akm.text.frontmatter import Value
from akm.vault.note import Note
from akm.vault.standing import AUDIENCE, ORIGIN, TOPIC

_CARRIED = ("akmWhen", "akmProject", ORIGIN, AUDIENCE, TOPIC)  # akm's other fields stay behind
_VAULT_SCHEME = "akm:"


def exported_fields(note: Note, version: str) -> dict[str, Value]:
    """Returns the fields that the format asks for, followed by those of the note's own that travel."""
    fields: dict[str, Value] = {
        "type": (note.get("akmType") or note.layer).replace("-", " ").title(),
        "title": note.title,
        "description": note.description,
        "resource": note.get("sourcePath") or _VAULT_SCHEME + quote(note.path),
        **_time_fields(note, version),
        "tags": list(note.get_list("tags")),
    }
    for key, value in note.header.fields.items():
        if key not in fields and _travels(key):
            fields[key] = value
    return fields


def exported_from(exported: Note) -> str:
    """Returns the path that a bundle's note had in its vault. It is empty if the header does not say."""
    resource = exported.get("resource")
    if not resource.startswith(_VAULT_SCHEME):
        return ""
    return unquote(resource.removeprefix(_VAULT_SCHEME))


def _time_fields(note: Note, version: str) -> dict[str, Value]:
    """Returns the field that says when a note was last changed, if the note has a date."""
    time = note.get("date modified") or note.get("date created")
    if not time:
        return {}
    if len(time) == len("YYYY-MM-DD"):
        time += "T00:00:00Z"
    if version == FIRST_VERSION:
        return {"timestamp": time}
    return {"generated": {"by": f"process:{note.get('akmBy') or 'akm'}", "at": time}}


def _travels(key: str) -> bool:
    """Says whether a field of a note's header is copied into a bundle."""
    if key in _CARRIED:
        return True
    return not key.startswith(("akm", "date ")) and re.fullmatch(r"[\w -]+", key) is not None
