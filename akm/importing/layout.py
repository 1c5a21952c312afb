"""The layer of each folder of an imported vault. Its notes stay together, under their own names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from akm.errors import AkmError
from akm.importing.hints import kind_by_name
from akm.routing.classifier import classify
from akm.routing.kinds import Kind, kind_named, parse_kind
from akm.vault.layers import LAYERS
from akm.vault.note import Note

_SAMPLE = 40
_BY_TEXT = ("knowledge", "context", "procedure", "action", "evaluation")
_FOR_KNOWLEDGE = 2.0  # study notes read like instructions, and most folders of a vault are those


def parse_map(pairs: Iterable[str], folders: set[str]) -> dict[str, Kind]:
    mapped = {}
    for pair in pairs:
        folder, sign, layer = pair.rpartition("=")
        folder = "/".join(PurePosixPath(folder.replace("\\", "/")).parts)
        if not sign or folder not in folders:
            known = ", ".join(sorted(f for f in folders if f and "/" not in f)[:10])
            raise AkmError(
                "usage",
                f"--map takes FOLDER=LAYER, with a folder such as {known or '.'}; not `{pair}`.",
            )
        mapped[folder] = parse_kind(layer)
    return mapped


def kinds_of_folders(
    notes: Mapping[str, Note], mapped: Mapping[str, Kind]
) -> dict[str, tuple[Kind, str]]:
    """By folder, with the reason. A subfolder follows the one above, unless it is named otherwise."""
    below: dict[str, list[Note]] = {}
    for name, note in notes.items():
        below.setdefault(name.rpartition("/")[0].partition("/")[0], []).append(note)
    usual = {top: _by_notes(own) for top, own in below.items()}
    found = {}
    for folder in {name.rpartition("/")[0] for name in notes}:
        upwards = [
            folder,
            *(str(parent).removeprefix(".") for parent in PurePosixPath(folder).parents),
        ]
        asked = next((mapped[each] for each in upwards if each in mapped), None)
        named = kind_by_name(*reversed(folder.split("/")))
        kind, reason = (
            (asked, "--map says so")
            if asked
            else (named, "its folder's name says so")
            if named
            else usual[folder.partition("/")[0]]
        )
        found[folder] = (
            Kind(
                kind.layer,
                kind.variety
                or ("domain" if kind.layer == "context" else LAYERS[kind.layer].types[0]),
            ),
            reason,
        )
    return found


def _by_notes(notes: list[Note]) -> tuple[Kind, str]:
    typed = Counter(
        kind_named(note.get("type")) or kind_by_name(note.get("type")) for note in notes
    )
    [(kind, count)] = typed.most_common(1)
    if kind and 2 * count > len(notes):
        return kind, "its folder's notes have that type"
    scores = dict.fromkeys(_BY_TEXT, 0.0)
    for note in notes[:: len(notes) // _SAMPLE + 1]:
        guess = classify(note.body).scores if note.body.strip() else {}
        scores = {layer: score + guess.get(layer, 0) for layer, score in scores.items()}
    scores["knowledge"] *= _FOR_KNOWLEDGE
    return Kind(max(scores, key=scores.__getitem__)), "its folder's notes read so"
