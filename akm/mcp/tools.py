"""Each tool is a thin call to the function behind the command of the same name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from akm.changes.transaction import Consent
from akm.errors import AkmError
from akm.findings import CAUSES
from akm.learnback.closing import learn_close
from akm.learnback.failures import learn_open, open_failures
from akm.replies import as_object
from akm.routing.request import Request
from akm.routing.route import route
from akm.search.brief import brief
from akm.search.search import search
from akm.search.show import show
from akm.validation.validate import validate
from akm.vault.vault import Vault

Arguments = dict[str, Any]

_FLAG = {"type": "boolean"}


@dataclass(frozen=True)
class Tool:
    description: str
    call: Callable[[Vault, Arguments], Arguments]
    properties: Arguments = field(default_factory=dict)
    required: tuple[str, ...] = ()
    read_only: bool = True

    @property
    def schema(self) -> Arguments:
        rules = {"properties": self.properties, "required": list(self.required)}
        return {"type": "object", **rules, "additionalProperties": False}


def _texts(*names: str, **described: str) -> Arguments:
    plain = {name: {"type": "string"} for name in names}
    return plain | {
        name.rstrip("_"): {"type": "string", "description": text}
        for name, text in described.items()
    }


def _search(vault: Vault, given: Arguments) -> Arguments:
    options = {{"all": "everything"}.get(key, key): value for key, value in given.items()}
    return as_object({"results": search(vault, **options)})


def _route(vault: Vault, given: Arguments) -> Arguments:
    options = {{"as": "as_"}.get(key, key): value for key, value in given.items()}
    consent = Consent(dry_run=options.pop("dry_run", False))
    return as_object(*route(vault, Request(**options), consent))


def _learn(vault: Vault, given: Arguments) -> Arguments:
    action = given.get("action") or (
        "open" if "text" in given else "close" if "note" in given else "list"
    )
    needed = {"open": ("text", "cause"), "close": ("note",), "list": ()}[action]
    if missing := [name for name in needed if name not in given]:
        raise AkmError("usage", f"To {action} a failure, give {' and '.join(missing)}.")
    if action == "open":
        return as_object(
            *learn_open(vault, given["text"], given["cause"], given.get("target"), Consent())
        )
    if action == "close":
        return as_object(*learn_close(vault, given["note"], given.get("evidence"), Consent()))
    return as_object({"open": open_failures(vault)})


TOOLS = {
    "brief": Tool(
        "What to know at the start of a session.",
        lambda vault, given: as_object(brief(vault, **given)),
        _texts("project") | {"shared": _FLAG},
    ),
    "search": Tool(
        "Find notes, by words or a plain question.",
        _search,
        _texts("query", "layer", "tag", "project")
        | {"limit": {"type": "integer", "minimum": 1, "maximum": 1000}, "all": _FLAG},
        ("query",),
    ),
    "show": Tool(
        "Read a note or one section, with its backlinks.",
        lambda vault, given: as_object(show(vault, given["note"])),
        _texts(note="A path, a stem, stem#heading or stem#^id."),
        ("note",),
    ),
    "route": Tool(
        "Save a text in the vault. Say what it is with `as`.",
        _route,
        _texts(
            *(
                "text",
                "title",
                "description",
                "project",
                "source",
                "compiled_from",
                "into",
                "supersedes",
            ),
            as_="preference, procedure, knowledge, context, evaluation, action, source, or a type",
        )
        | {"pin": _FLAG, "dry_run": _FLAG},
        ("text",),
        read_only=False,
    ),
    "validate": Tool("Check the vault.", lambda vault, _: as_object({"findings": validate(vault)})),
    "learn": Tool(
        "Open, list or close a failure. It closes only once its cause has changed.",
        _learn,
        _texts("text", "target", "note", "evidence")
        | {"action": {"enum": ["open", "list", "close"]}, "cause": {"enum": list(CAUSES)}},
        read_only=False,
    ),
}
