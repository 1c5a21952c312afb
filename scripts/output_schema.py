"""Derives the JSON Schema of every reply from the type of result that its command declares."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec import inspect as types

from akm.adapters.status import AdapterReport
from akm.calling.operation import Door, Group, Operation, ResultType, help_of
from akm.calling.results import Failed
from akm.changes.transaction import Receipt
from akm.commands import NAMES, command_named
from akm.findings import Finding
from akm.routing.request import Candidate

Schema = dict[str, Any]

_WIDTH = 100
_COMMENT = (
    "One definition per command: COMMAND, COMMAND-SUBCOMMAND or COMMAND-FLAG. A reply that "
    "changed files also has the keys of `receipt`. Later releases may add keys. "
    "Written by scripts/generate.py."
)
# These are defined once and referred to. Every other type is spelled out where it is used.
_SHARED = {Finding: "finding", Receipt: "receipt", Candidate: "candidate", AdapterReport: "adapter"}
_SCALARS = {
    types.StrType: "string",
    types.IntType: "integer",
    types.FloatType: "number",
    types.BoolType: "boolean",
    types.NoneType: "null",
}


def output_schema() -> str:
    """Writes the text of schema/output.schema.json."""
    definitions = {"error": reply_schema(Failed)}
    for shared, name in _SHARED.items():
        definitions[name] = _object_schema(_fields_of(shared))
    for name, description, result in _replies():
        definitions[name] = {"description": description, **reply_schema(result)}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "What akm prints with --json",
        "$comment": _COMMENT,
        "$defs": definitions,
    }
    return _laid_out(schema) + "\n"


def _replies() -> Iterator[tuple[str, str, ResultType]]:
    """Yields the name, the description and the type of every reply that there is."""
    for name in NAMES:
        command = command_named(name)
        if isinstance(command, Group):
            yield from _replies_of_group(name, command)
        elif not isinstance(command, Door):
            yield from _replies_of(name, command)


def _replies_of_group(name: str, group: Group) -> Iterator[tuple[str, str, ResultType]]:
    """Yields the replies of a group's actions. If they all have one type, the group has it too."""
    results = [action.result for action in group.actions.values()]
    if group.alone:
        yield from _replies_of(name, group.alone)
    elif len(results) > 1 and len(set(results)) == 1:
        yield name, help_of(group).sentence, results[0]
    for action_name, action in group.actions.items():
        if action_name == group.usual:
            yield from _replies_of(name, action)
        else:
            yield from _replies_of(f"{name}-{action_name}", action)


def _replies_of(name: str, operation: type[Operation]) -> Iterator[tuple[str, str, ResultType]]:
    """Yields an operation's usual reply, if it has one, and that of each flag that changes it."""
    if operation.result:
        yield name, help_of(operation).sentence, operation.result
    for flag, result in operation.result_with.items():
        yield f"{name}-{flag}", f"The reply with --{flag}.", result


def reply_schema(result: ResultType) -> Schema:
    """Describes one object that has the keys of all the types of a result."""
    parts = result
    if not isinstance(parts, tuple):
        parts = (parts,)
    fields = {}
    for part in parts:
        if part is not Receipt:
            fields.update(_fields_of(part))
    if Receipt in parts:
        return {**_reference(Receipt), **_object_schema(fields)}
    return _object_schema(fields)


def _fields_of(record: type) -> dict[str, tuple[Schema, bool]]:
    """Gives each key of a record its schema, and says whether the key is always there."""
    info = types.type_info(record)
    if not isinstance(info, types.DataclassType | types.StructType | types.TypedDictType):
        raise TypeError(f"{record} is no dataclass, Struct or TypedDict, so it is no JSON object.")
    return _fields_in(info)


def _fields_in(
    info: types.DataclassType | types.StructType | types.TypedDictType,
) -> dict[str, tuple[Schema, bool]]:
    """Describes the keys of a record. A field with a default is printed too, so it is promised."""
    may_lack_keys = isinstance(info, types.TypedDictType)
    return {
        field.encode_name: (_schema_of(field.type), field.required or not may_lack_keys)
        for field in info.fields
    }


def _object_schema(fields: dict[str, tuple[Schema, bool]]) -> Schema:
    return {
        "type": "object",
        "required": [key for key, (_, is_promised) in fields.items() if is_promised],
        "properties": {key: schema for key, (schema, _) in fields.items()},
    }


def _reference(shared: type) -> Schema:
    return {"$ref": f"#/$defs/{_SHARED[shared]}"}


def _schema_of(info: types.Type) -> Schema:
    """Describes a type as `akm.replies` prints it."""
    match info:
        case types.Metadata():
            return _schema_of(info.type)
        case types.AnyType():
            return {}
        case types.LiteralType():
            return {"enum": list(info.values)}
        case types.UnionType():
            return _one_of([_schema_of(each) for each in info.types])
        case types.ListType() | types.VarTupleType():
            return {"type": "array", "items": _schema_of(info.item_type)}
        case types.TupleType() | types.NamedTupleType():
            return {"type": "array"}
        case types.DictType():
            return {"type": "object", "additionalProperties": _schema_of(info.value_type)}
        case types.DataclassType() | types.StructType() | types.TypedDictType():
            if info.cls in _SHARED:
                return _reference(info.cls)
            return _object_schema(_fields_in(info))
    return {"type": _SCALARS.get(type(info), "string")}  # a path or a date is printed as text


def _one_of(choices: list[Schema]) -> Schema:
    """Describes a union. The usual one, of some type and None, is written the short way."""
    null = {"type": "null"}
    others = [choice for choice in choices if choice != null]
    if len(others) == 1 and "enum" in others[0]:
        return {"enum": [*others[0]["enum"], None]}
    if len(others) == 1 and "type" in others[0]:
        return {**others[0], "type": [others[0]["type"], "null"]}
    return {"anyOf": choices}


def _laid_out(value: Any, indent: str = "", key: str = "") -> str:
    """Writes JSON with each list, and each object that fits, on one line."""
    line = indent + key + json.dumps(value, ensure_ascii=False)
    if len(line) < _WIDTH or not isinstance(value, dict):
        return line
    members = [_laid_out(each, indent + "  ", f'"{name}": ') for name, each in value.items()]
    return f"{indent}{key}{{\n" + ",\n".join(members) + f"\n{indent}}}"
