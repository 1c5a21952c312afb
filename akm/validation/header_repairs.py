"""Works out the fields that would make a note's header fit the schema."""

import re

from akm.text.frontmatter import Value
from akm.validation.fields import DATES, RULES, misspelled_key, respelled
from akm.vault.layers import ARCHIVE, LAYER_OF_TYPE, LAYERS, Layer, layer_at, top_folder
from akm.vault.note import Note
from akm.vault.standing import ORIGIN, address_in


def header_repairs(note: Note, saved: str) -> dict[str, Value]:
    """Returns the fields to set so that a header fits the schema. None removes a field.

    `saved` is the day of the file's last change, which stands in for a missing date.
    """
    if note.header.problem or note.second_header or not note.text.strip():
        return {}
    fields = note.header.fields
    written = _respelled_fields(fields)
    repaired = _implied_fields(note, written, saved) | written
    if top_folder(note.path) == ARCHIVE:
        repaired["trustLevel"] = "deprecated"
    return {key: value for key, value in repaired.items() if value != fields.get(key)}


def _respelled_fields(fields: dict[str, Value]) -> dict[str, Value]:
    """Spells the schema's keys, and their values, correctly. A misspelled key gets None."""
    spelled: dict[str, Value] = {}
    for key in RULES:
        if key in fields:
            spelled[key] = respelled(key, fields[key]) or fields[key]
            continue
        other = misspelled_key(key, fields)
        if other:
            spelled[other] = None
            spelled[key] = respelled(key, fields[other]) or fields[other]
    return spelled


def _implied_fields(note: Note, written: dict[str, Value], saved: str) -> dict[str, Value]:
    """Works out the required fields from a note's folder, its text and its other fields."""
    dates = (str(written.get(key)) for key in DATES)
    created = next((day for day in dates if re.match(r"\d{4}-", day)), saved)
    implied: dict[str, Value] = {
        "description": note.description,
        "akmLayer": None,
        "akmType": None,
        "trustLevel": "unverified",
        "date created": created,
        "date modified": max(created, saved),
    }
    layer = layer_at(note.path) or LAYERS.get(str(written.get("akmLayer")))
    layer = layer or LAYER_OF_TYPE.get(str(written.get("akmType")))
    if layer:
        implied["akmLayer"] = layer.name
        implied["akmType"] = type_at(note.path, layer)
        if layer.name == "source":
            implied["trustLevel"] = "raw"
    if not note.get("akmLayer") and address_in(note) and not note.get(ORIGIN):
        implied[ORIGIN] = "outside"  # with a layer, a clipping would pass for the user's own note
    return implied


def type_at(path: str, layer: Layer) -> str | None:
    """Returns the type that a note's folder stands for, if it stands for one."""
    if len(layer.types) == 1:
        return layer.types[0]
    for name in layer.subfolders:
        if path.startswith(f"{layer.folder_for(name)}/"):
            return name
    return None
