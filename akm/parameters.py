"""Declaring what a command takes, once, for the command line, `akm agent`, MCP and the library.

A parameter is a field of a dataclass, annotated with a `Parameter`. The field's type and default
say the rest: `limit: Annotated[int, Parameter(ANYONE, "How many.")] = 10`.

| The field                  | On the command line                            |
|----------------------------|------------------------------------------------|
| has no default             | is required                                    |
| `bool = False`             | `--flag`                                       |
| `bool = True`              | `--flag/--no-flag`                             |
| `bool | None = None`       | `--flag/--no-flag`, or neither                 |
| `tuple[str, ...] = ()`     | may be given several times                     |
| `Literal["a", "b"]`        | takes one of these words                       |
| `Path`                     | takes a path, as `Parameter.path` describes it |
| `BinaryIO`                 | takes a file to read, or `-` for stdin         |
"""

import dataclasses
from collections.abc import Collection
from enum import Flag, auto
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin


class Callers(Flag):
    """The doors through which a call can come."""

    USER = auto()  # `akm`
    AGENT = auto()  # `akm agent`, which may run outside a runtime's sandbox
    MCP = auto()


NOBODY = Callers(0)
USER = Callers.USER  # for all that reads or writes outside the vault, or starts a program
SHELL = Callers.USER | Callers.AGENT
ANYONE = SHELL | Callers.MCP


class PathRule(NamedTuple):
    """What a path must be, to be accepted."""

    may_be_file: bool = True
    may_be_folder: bool = True
    must_exist: bool = False
    is_resolved: bool = False


FILE = PathRule(may_be_folder=False)
FOLDER = PathRule(may_be_file=False)
EXISTING_PATH = PathRule(must_exist=True)
EXISTING_FOLDER = PathRule(may_be_file=False, must_exist=True, is_resolved=True)

Form = Literal[
    "option",  # `--name VALUE`
    "argument",  # given by its position
    "text",  # an argument that may start with a hyphen
    "piped",  # a text that comes on stdin when it is left out or `-`
    "words",  # all the arguments, joined with blanks
]


class Parameter(NamedTuple):
    """Who may pass a field, and how the command line takes it."""

    callers: Callers
    help: str = ""
    metavar: str | None = None
    form: Form = "option"
    name: str | None = None  # where it differs from the field's
    bounds: tuple[int, int | None] | None = None
    choices: Collection[str] = ()  # where a `Literal` cannot list them
    path: PathRule = PathRule()
    when_bare: str | None = None  # the value of an option that is given without one


class Declared(NamedTuple):
    """A field, with its `Parameter`. `name` is its key in JSON and, with hyphens, its flag."""

    field: str
    name: str
    kind: type
    is_repeated: bool
    choices: tuple[str, ...]
    required: bool
    default: Any
    parameter: Parameter


def declared(arguments: type, door: Callers) -> list[Declared]:
    """Lists the fields of a dataclass that may be passed through this door."""
    found = []
    for field in dataclasses.fields(arguments):
        if get_origin(field.type) is not Annotated:
            continue
        hint, parameter = get_args(field.type)
        if door in parameter.callers:
            found.append(_describe(field, hint, parameter))
    return found


def _describe(field: dataclasses.Field[Any], hint: Any, parameter: Parameter) -> Declared:
    """Works out from a field's type what kind of value it takes, and how many."""
    kind = _without_none(hint)
    is_repeated = get_origin(kind) is tuple
    if is_repeated:
        kind = get_args(kind)[0]
    choices = tuple(parameter.choices)
    if get_origin(kind) is Literal:
        choices = get_args(kind)
        kind = str
    return Declared(
        field=field.name,
        name=parameter.name or field.name.rstrip("_"),
        kind=kind,
        is_repeated=is_repeated,
        choices=choices,
        required=field.default is dataclasses.MISSING,
        default=field.default,
        parameter=parameter,
    )


def _without_none(hint: Any) -> Any:
    """Turns the type `X | None` into `X`."""
    if get_origin(hint) not in (Union, UnionType):
        return hint
    return next(each for each in get_args(hint) if each is not NoneType)
