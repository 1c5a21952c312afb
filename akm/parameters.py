"""Declaring what a command takes, once, for the command line, `akm agent`, MCP and the library.

A parameter is a field of a dataclass, annotated with a `Parameter`. The field's type and default
say the rest: `limit: Annotated[int, Parameter(ANYONE, "How many.")] = 10`.
"""

import dataclasses
from enum import Flag, auto
from typing import Any, Literal, NamedTuple, get_args, get_origin


class Callers(Flag):
    USER = auto()  # `akm`
    AGENT = auto()  # `akm agent`, which may run outside a runtime's sandbox
    MCP = auto()


NOBODY = Callers(0)
USER = Callers.USER  # for all that reads or writes outside the vault, or starts a program
SHELL = Callers.USER | Callers.AGENT
ANYONE = SHELL | Callers.MCP


class Parameter(NamedTuple):
    """On the command line, `words` are joined with blanks, and a `piped` text may come on stdin."""

    callers: Callers
    help: str = ""
    metavar: str | None = None
    form: Literal["option", "argument", "words", "piped"] = "option"
    name: str | None = None  # where it differs from the field's
    bounds: tuple[int, int] | None = None


class Declared(NamedTuple):
    """A field, with its `Parameter`. `name` is its key in JSON and, with hyphens, its flag."""

    field: str
    name: str
    kind: type
    choices: tuple[str, ...]
    required: bool
    default: Any
    parameter: Parameter


def declared(arguments: type, caller: Callers) -> list[Declared]:
    """The fields of this dataclass that this caller may pass."""
    found = []
    for field in dataclasses.fields(arguments):
        hint, parameter = (*get_args(field.type), None, None)[:2]
        if isinstance(parameter, Parameter) and caller in parameter.callers:
            kind: Any = hint if get_origin(hint) is Literal else (get_args(hint) or (hint,))[0]
            choices = get_args(kind) if get_origin(kind) is Literal else ()
            kind = str if choices else kind
            name, required = (
                parameter.name or field.name.rstrip("_"),
                field.default is dataclasses.MISSING,
            )
            found.append(
                Declared(field.name, name, kind, choices, required, field.default, parameter)
            )
    return found
