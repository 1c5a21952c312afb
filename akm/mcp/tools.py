"""Building a tool from the declaration of an operation, and calling it."""

import inspect
from dataclasses import dataclass
from typing import Any

from akm.errors import AkmError
from akm.operations import NAMES, operation_named
from akm.operations.operation import Caller, Group, Operation
from akm.parameters import Callers, Declared, declared
from akm.replies import as_object

Arguments = dict[str, Any]
_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "integer"}


@dataclass(frozen=True)
class Tool:
    """`actions` has a group's operations by name, or a single one under the empty name."""

    description: str
    actions: dict[str, type[Operation]]

    @property
    def read_only(self) -> bool:
        return not any(Callers.MCP in operation.writers for operation in self.actions.values())

    @property
    def schema(self) -> Arguments:
        fields = [field for operation in self.actions.values() for field in _fields(operation)]
        properties = {field.name: _property(field) for field in fields}
        properties |= {} if self.read_only else {"dry_run": {"type": "boolean"}}
        properties |= {} if "" in self.actions else {"action": {"enum": list(self.actions)}}
        required = [field.name for field in fields if field.required and "" in self.actions]
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }

    def call(self, caller: Caller, given: Arguments) -> Arguments:
        """`given` fits the schema."""
        action = given.get("action") or self._action_for(given)
        fields = _fields(self.actions[action])
        if missing := [
            field.name for field in fields if field.required and field.name not in given
        ]:
            raise AkmError("usage", f"To {action}, give {' and '.join(missing)}.")
        caller.dry_run = given.get("dry_run", False)
        # To JSON Schema, 2.0 is an integer.
        arguments = {f.field: f.kind(given[f.name]) for f in fields if f.name in given}
        [reply] = self.actions[action](**arguments).run(caller)
        return as_object(*reply.results, *([reply.receipt] if reply.receipt else []))

    def _action_for(self, given: Arguments) -> str:
        """The first whose main argument is there; else one that needs none."""
        needs = {
            name: [f.name for f in _fields(op) if f.required] for name, op in self.actions.items()
        }
        fitting = (name for name, needed in needs.items() if needed and needed[0] in given)
        return next(fitting, min(needs, key=lambda name: len(needs[name])))


def all_tools() -> dict[str, Tool]:
    tools = {name: _tool(operation_named(name)) for name in NAMES}
    return {name: tool for name, tool in tools.items() if tool.actions}


def _tool(operation: type[Operation] | Group) -> Tool:
    if isinstance(operation, Group):
        docstring = operation.help
        actions = {
            name: each for name, each in operation.actions.items() if Callers.MCP in each.callers
        }
    else:
        docstring, actions = operation.__doc__ or "", {"": operation}
    sentence = inspect.cleandoc(docstring).partition("\n\n")[0]
    return Tool(f"{sentence} {operation.advice}".strip(), actions)


def _fields(operation: type[Operation]) -> list[Declared]:
    return declared(operation, Callers.MCP)


def _property(field: Declared) -> Arguments:
    rules: Arguments = (
        {"enum": list(field.choices)} if field.choices else {"type": _TYPES[field.kind]}
    )
    rules |= zip(("minimum", "maximum"), field.parameter.bounds or (), strict=False)
    return rules | ({"description": field.parameter.help} if field.parameter.help else {})
