"""Mending the findings that have one right answer, and touching no other line."""

import os
import re
from datetime import date

from akm.findings import Finding
from akm.text.frontmatter import Value
from akm.text.links import Link, retarget
from akm.validation.fields import DATES, RULES, misspelled_key, respelled
from akm.vault.edit import VaultEdit
from akm.vault.layers import ARCHIVE, LAYER_OF_TYPE, LAYERS, Layer, layer_at, top_folder
from akm.vault.note import Note
from akm.vault.standing import ORIGIN, address_in


def repair(edit: VaultEdit, findings: list[Finding]) -> None:
    """A note with a secret in it waits: the gate would refuse the whole change for it."""
    held = {f.path for f in findings if f.code == "secret"} | edit.catalog.listing.secret_names

    def paths(*codes: str) -> list[str]:
        return sorted(
            {f.path for f in findings if f.code in codes and f.path and f.path not in held}
        )

    for path in paths("link-alias"):
        _link_by_name(edit, path)
    for path in paths("schema", "frontmatter-missing"):
        saved = date.fromtimestamp(os.stat(edit.vault.root / path).st_mtime).isoformat()
        if fields := header_repairs(edit.note(path), saved):
            edit.set_fields(path, fields)
    for file in paths("index-stale"):
        stale = (f.line for f in findings if f.code == "index-stale" and f.path == file)
        edit.index.drop(file, set(filter(None, stale)))
    for path in paths("index-missing"):
        edit.list_in_index(path)


def _link_by_name(edit: VaultEdit, path: str) -> None:
    def by_name(link: Link) -> str | None:
        found = edit.catalog.resolve(link.target, path)
        if not link.wiki or len(found) != 1 or edit.catalog.files.resolve(link.target, path):
            return None
        return edit.catalog.link_target(found[0])

    edit.write(path, retarget(edit.text(path), by_name, keep_wording=lambda link: True))


def header_repairs(note: Note, saved: str) -> dict[str, Value]:
    """Fields respelled, and missing ones that follow from the folder, the text or the file."""
    if note.header.problem or note.second_header or not note.text.strip():
        return {}
    fields = note.header.fields
    repairs: dict[str, Value] = {}
    for key in RULES:
        if key in fields:
            repairs[key] = respelled(key, fields[key]) or fields[key]
        elif other := misspelled_key(key, fields):
            repairs |= {other: None, key: respelled(key, fields[other]) or fields[other]}

    archived = top_folder(note.path) == ARCHIVE
    layer = layer_at(note.path) or LAYERS.get(str(repairs.get("akmLayer")))
    layer = layer or LAYER_OF_TYPE.get(str(repairs.get("akmType")))
    known = next(
        (str(repairs[key]) for key in DATES if re.match(r"\d{4}-", str(repairs.get(key)))), saved
    )
    implied: dict[str, Value] = {
        "description": note.description,
        "akmLayer": layer.name if layer else None,
        "akmType": type_at(note.path, layer) if layer else None,
        "trustLevel": "raw" if layer and layer.name == "source" else "unverified",
        "date created": known,
        "date modified": max(known, saved),
    }
    if not note.get("akmLayer") and address_in(note) and not note.get(ORIGIN):
        implied[ORIGIN] = "outside"  # with a layer, a clipping would pass for the user's own note
    repairs = implied | repairs | ({"trustLevel": "deprecated"} if archived else {})
    return {key: value for key, value in repairs.items() if value != fields.get(key)}


def type_at(path: str, layer: Layer) -> str | None:
    """The type that a note's folder stands for."""
    if len(layer.types) == 1:
        return layer.types[0]
    return next((t for t in layer.subfolders if path.startswith(f"{layer.folder_for(t)}/")), None)
