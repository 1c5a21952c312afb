"""The layer of each folder of an imported vault. Its notes stay together, under their own names."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from akm.errors import AkmError
from akm.importing.hints import kind_by_name
from akm.routing.classifier import classify
from akm.routing.kinds import Kind, kind_named, parse_kind
from akm.vault.layers import LAYERS, top_folder
from akm.vault.note import Note

BY_MAP = "--map says so"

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
    notes: Mapping[str, Note], mapped: Mapping[str, Kind]
) -> dict[str, FolderKind]:
    """Decides the kind of each folder that has notes: by `--map`, else its name, else its notes.

    A subfolder follows the folder above it, unless it is mapped or named otherwise.
    """
    below_top: dict[str, list[Note]] = {}
    for name, note in notes.items():
        below_top.setdefault(top_folder(posixpath.dirname(name)), []).append(note)
    by_notes = {top: _by_notes(own) for top, own in below_top.items()}
    found = {}
    for folder in set(map(posixpath.dirname, notes)):
        kind, reason = _by_map(folder, mapped) or _by_name(folder) or by_notes[top_folder(folder)]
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
    """Gives the kind that the name of this folder, or the nearest above it, suggests, or None."""
    kind = kind_by_name(*reversed(folder.split("/")))
    if kind is None:
        return None
    return FolderKind(kind, "its folder's name says so")


def _by_notes(notes: list[Note]) -> FolderKind:
    """Decides by the `type` that most of these notes have, or else by how a sample of them reads."""
    types = (note.get("type") for note in notes)
    kinds = Counter(kind_named(name) or kind_by_name(name) for name in types)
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
