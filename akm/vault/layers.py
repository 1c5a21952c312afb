"""The layers and their types, as `schema/note.schema.json` defines them."""

import json
from typing import Any, NamedTuple

from akm import resources

NOTE_SCHEMA: dict[str, Any] = json.loads(resources.read("schema/note.schema.json"))


class Layer(NamedTuple):
    name: str
    folder: str
    types: tuple[str, ...]
    subfolders: dict[str, str]
    required: tuple[str, ...]

    def folder_for(self, note_type: str) -> str:
        """Gives the folder for notes of this type: its subfolder, or the layer's own folder."""
        return f"{self.folder}/{self.subfolders.get(note_type, '')}".rstrip("/")


def _layer(rule: dict[str, Any]) -> Layer:
    """Builds a layer from the rule of the note schema that defines it."""
    return Layer(
        name=rule["if"]["properties"]["akmLayer"]["const"],
        folder=rule["x-folder"],
        types=tuple(rule["then"]["properties"]["akmType"]["enum"]),
        subfolders=rule["x-subfolders"],
        required=(*NOTE_SCHEMA["required"], *rule["then"].get("required", ())),
    )


LAYERS = {layer.name: layer for layer in map(_layer, NOTE_SCHEMA["allOf"])}
LAYER_OF_TYPE = {name: layer for layer in LAYERS.values() for name in layer.types}

INBOX = "00-inbox"
SOURCES = LAYERS["source"].folder
CONTEXT = LAYERS["context"].folder
USERS = f"{CONTEXT}/users"
PERSONAL_FACTS = f"{USERS}/facts"  # recalled when needed, unlike the preferences above it
PROJECTS = f"{CONTEXT}/projects"
CONSTRAINTS = f"{CONTEXT}/constraints"
MEMORY = LAYERS["operational-memory"].folder
PROCEDURES = LAYERS["procedure"].folder
EVALUATION = LAYERS["evaluation"].folder
FAILURES = LAYERS["evaluation"].folder_for("failure-pattern")
HANDOFFS = LAYERS["action"].folder_for("handoff")
DECISIONS = LAYERS["action"].folder_for("decision")
OUTPUTS = LAYERS["output"].folder
ARCHIVE = "90-archive"
SYSTEM = "99-system"

NOTE_FOLDERS = (INBOX, *(layer.folder for layer in LAYERS.values()), ARCHIVE)
# The vault's rules. They say nothing of the user, so any session may read them.
RULE_FILES = tuple(
    f"{SYSTEM}/{name}.md" for name in ("ROUTER", "LOOP", "SCHEMA", "SECURITY", "VERIFICATION")
)
INBOX_DAYS = 7
MEMORY_BUDGET = 5000  # characters, for the bodies of all start files together
MEMORY_ITEM_LINES = 3

_BY_FOLDER = {layer.folder: layer for layer in LAYERS.values()}


def top_folder(path: str) -> str:
    """Gives the first part of a path in the vault, such as `40-memory`."""
    return path.partition("/")[0]


def layer_at(path: str) -> Layer | None:
    """Gives the layer that a path's folder stands for. The inbox and the archive have none."""
    return _BY_FOLDER.get(top_folder(path))


def is_live(path: str) -> bool:
    """Tells whether a path is in a layer, and so neither in the inbox nor in the archive."""
    return top_folder(path) in _BY_FOLDER
