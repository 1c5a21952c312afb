"""The layer of each folder of an imported vault. Its notes stay together, under their own names."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from akm.errors import AkmError
from akm.importing.titles import DAY
from akm.routing.classifier import classify
from akm.routing.kinds import Kind, kind_named, parse_kind
from akm.vault.layers import LAYERS, top_folder
from akm.vault.note import Note, stem_of
from akm.vault.standing import address_in

BY_MAP = "--map says so"

_CLIPPINGS = "clippings"  # where Obsidian's Web Clipper saves
_FOLDERS_SUGGESTED = 10
_NOTES_SAMPLED = 40
_LAYERS_TOLD_BY_TEXT = ("knowledge", "context", "procedure", "action", "evaluation")
# Study notes read like instructions, and most folders of a vault hold those.
_WEIGHT_OF_KNOWLEDGE = 2.0


class FolderKind(NamedTuple):
    """What the notes of a folder are taken for, and why."""

    kind: Kind
    reason: str


def parse_map(pairs: Iterable[str], files: list[str]) -> dict[str, Kind]:
    """Reads each FOLDER=LAYER of `--map`. The folder must be one that these files are in."""
    folders: set[str] = set()
    for file in files:
        folders.update(_upwards_from(posixpath.dirname(file)))
    mapped = {}
    for pair in pairs:
        written, sign, layer = pair.rpartition("=")
        folder = "/".join(PurePosixPath(written.replace("\\", "/")).parts)
        if not sign or folder not in folders:
            tops = sorted(name for name in folders if name and "/" not in name)
            known = ", ".join(tops[:_FOLDERS_SUGGESTED]) or "."
            raise AkmError(
                "usage", f"--map takes FOLDER=LAYER, with a folder such as {known}; not `{pair}`."
            )
        mapped[folder] = parse_kind(layer)
    return mapped


def kinds_of_folders(
    notes: Mapping[str, Note], mapped: Mapping[str, Kind], judged: Mapping[str, Kind]
) -> dict[str, FolderKind]:
    """Decides the kind of each folder that has notes: by `--map`, else its name, else its notes.

    A subfolder follows the folder above it, unless it is mapped or named otherwise. `judged` has a
    model's kind for each note.
    """
    below_top: dict[str, list[Note]] = {}
    for name, note in notes.items():
        below_top.setdefault(top_folder(posixpath.dirname(name)), []).append(note)
    by_notes = {top: _by_notes(own) for top, own in below_top.items()}
    in_folder: dict[str, list[str]] = {}
    for name in notes:
        in_folder.setdefault(posixpath.dirname(name), []).append(name)
    found = {}
    for folder, names in in_folder.items():
        told = _by_map(folder, mapped) or _by_name(folder) or _by_dates(names)
        told = told or _by_model([judged[name] for name in names if name in judged], len(names))
        kind, reason = told or by_notes[top_folder(folder)]
        found[folder] = FolderKind(_with_variety(kind), reason)
    return found


def _upwards_from(folder: str) -> list[str]:
    """Lists a folder and each one above it. The last is the root, whose name is empty."""
    folders = [folder]
    while folder:
        folder = posixpath.dirname(folder)
        folders.append(folder)
    return folders


def _by_map(folder: str, mapped: Mapping[str, Kind]) -> FolderKind | None:
    """Gives the kind that the user mapped to this folder or the nearest above it, or None."""
    for each in _upwards_from(folder):
        if each in mapped:
            return FolderKind(mapped[each], BY_MAP)
    return None


def _by_name(folder: str) -> FolderKind | None:
    """Gives the layer or type after which this folder, or the nearest above it, is named, or None."""
    for name in reversed(folder.lower().split("/")):
        if name == _CLIPPINGS:
            return FolderKind(Kind("source"), "a web clipper saves there")
        kind = kind_named(name) or kind_named(name.removesuffix("s"))
        if kind and not kind.belongs_in_memory and kind.variety != "handoff":
            return FolderKind(kind, "its folder's name says so")
    return None


def _by_dates(names: list[str]) -> FolderKind | None:
    """Takes a folder for a journal if most of its notes have a date for a name."""
    dated = [name for name in names if re.fullmatch(DAY, stem_of(name))]
    if len(dated) > len(names) / 2:
        return FolderKind(Kind("action", "run"), "its folder's notes are named by their day")
    return None


def _by_model(kinds: list[Kind], notes: int) -> FolderKind | None:
    """Gives the kind that a model has found for most of a folder's notes, if it has for most."""
    for kind, count in Counter(kinds).most_common(1):
        if count > notes / 2:
            return FolderKind(kind, "a model judged so of most notes in its folder")
    return None


def _by_notes(notes: list[Note]) -> FolderKind:
    """Decides by the `type` that most of these notes have, or else by how a sample of them reads."""
    if len([note for note in notes if address_in(note)]) > len(notes) / 2:
        return FolderKind(Kind("source"), "its folder's notes name the pages that they are from")
    types = (note.get("type") for note in notes)
    kinds = Counter(kind_named(name) for name in types)
    [(kind, count)] = kinds.most_common(1)
    if kind and count > len(notes) / 2:
        return FolderKind(kind, "its folder's notes have that type")
    scores = dict.fromkeys(_LAYERS_TOLD_BY_TEXT, 0.0)
    step = len(notes) // _NOTES_SAMPLED + 1
    for note in notes[::step]:
        if note.body.strip():
            guess = classify(note.body).scores
            for layer in scores:
                scores[layer] += guess.get(layer, 0)
    scores["knowledge"] *= _WEIGHT_OF_KNOWLEDGE
    best = max(scores, key=lambda layer: scores[layer])
    return FolderKind(Kind(best), "its folder's notes read so")


def _with_variety(kind: Kind) -> Kind:
    """Gives a kind that names only a layer the most general type of that layer."""
    if kind.variety:
        return kind
    if kind.layer == "context":
        return Kind("context", "domain")
    return Kind(kind.layer, LAYERS[kind.layer].types[0])
