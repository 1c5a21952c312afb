"""What a text is: the values of `--as`, and the place that each stands for."""

from dataclasses import dataclass

from akm.errors import AkmError
from akm.vault.layers import CONSTRAINTS, CONTEXT, LAYER_OF_TYPE, LAYERS, PROJECTS, USERS

PREFERENCE = "preference"
CONTEXT_FOLDERS = {
    PREFERENCE: USERS,
    "user": USERS,
    "project": PROJECTS,
    "domain": f"{CONTEXT}/domains",
    "constraint": CONSTRAINTS,
}
# The key by which a person at the terminal chooses each.
KEYS = {
    "u": PREFERENCE,
    "k": "knowledge",
    "c": "context",
    "m": "operational-memory",
    "p": "procedure",
    "a": "action",
    "e": "evaluation",
    "s": "source",
}


@dataclass(frozen=True)
class Kind:
    """What a text is. `variety` is an `akmType`, or for context, which has one type, whom it is about.

    It is empty until the classifier has picked one within the layer.
    """

    layer: str
    variety: str = ""

    @property
    def type(self) -> str:
        """The `akmType` of the note that holds the body. For a rule that is context."""
        if self.layer in ("context", "operational-memory"):
            return "context"
        return self.variety

    @property
    def folder(self) -> str:
        """The folder of the vault in which notes of this kind are filed."""
        if self.layer == "operational-memory":
            return CONSTRAINTS
        return CONTEXT_FOLDERS.get(self.variety) or LAYERS[self.layer].folder_for(self.variety)

    @property
    def belongs_in_memory(self) -> bool:
        """Whether every session needs a text of this kind, so that it gets a pin."""
        return self.layer == "operational-memory" or self.variety in (PREFERENCE, "failure-pattern")

    @property
    def name(self) -> str:
        """The word for it that `--as` takes."""
        return self.variety or self.layer


def kind_named(name: str) -> Kind | None:
    """Reads the name of a layer or a type, however it is spelled. It is None for any other word."""
    name = name.strip().lower().replace("_", "-").replace(" ", "-")
    name = {"failure": "failure-pattern", "rule": "memory"}.get(name, name)
    if name in LAYERS:
        return Kind(name)
    if name in CONTEXT_FOLDERS:
        return Kind("context", name)
    if name in LAYER_OF_TYPE:
        return Kind(LAYER_OF_TYPE[name].name, name)
    return None


def parse_kind(name: str) -> Kind:
    """Reads the value of `--as`, and lists the choices in the error for an unknown one."""
    kind = kind_named(name)
    if kind is None:
        types = ", ".join(sorted(set(LAYER_OF_TYPE) - set(LAYERS)))
        message = f"`{name}` is not a layer or a type. Use {PREFERENCE}, {', '.join(LAYERS)}, or one of {types}."
        raise AkmError("kind-unknown", message)
    return kind


def kind_at(path: str, layer: str, note_type: str) -> Kind | None:
    """Gives the kind of a note that is filed already."""
    about = (name for name, folder in CONTEXT_FOLDERS.items() if path.startswith(f"{folder}/"))
    if layer == "context":
        return Kind(layer, next((name for name in about if name != PREFERENCE), "domain"))
    if layer not in LAYERS:
        return None
    if note_type in LAYERS[layer].types:
        return Kind(layer, note_type)
    return Kind(layer)
