"""Building MCP's tools from the declarations of the commands, and calling them."""

from dataclasses import dataclass, replace
from typing import Any

from akm.calling.caller import Caller
from akm.calling.operation import Door, Group, Operation, help_of
from akm.commands import commands_for
from akm.errors import AkmError
from akm.parameters import Callers, Declared, declared

JsonObject = dict[str, Any]
_JSON_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "number"}
_ONLY_ACTION = ""  # the name of the one action of a command that is no group


@dataclass(frozen=True)
class Tool:
    """One command, as MCP offers it."""

    description: str
    actions: dict[str, type[Operation]]

    @property
    def read_only(self) -> bool:
        """Whether none of the tool's actions writes anything when it is called over MCP."""
        return not any(Callers.MCP in operation.writers for operation in self.actions.values())

    @property
    def schema(self) -> JsonObject:
        """The JSON Schema of the tool's arguments. A group takes those of all its actions."""
        properties = {}
        for operation in self.actions.values():
            for field in declared(operation, Callers.MCP):
                properties[field.name] = _schema_of(field)
        if not self.read_only:
            properties["dry_run"] = {"type": "boolean"}
        required = []
        if _ONLY_ACTION in self.actions:
            required = self._required(_ONLY_ACTION)
        else:
            properties["action"] = {"enum": list(self.actions)}
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }

    def call(self, caller: Caller, given: JsonObject) -> JsonObject:
        """Runs the command with arguments that fit the schema, and returns its reply."""
        action = given.get("action") or self._guess_action(given)
        missing = [name for name in self._required(action) if name not in given]
        if missing:
            raise AkmError("usage", f"To {action}, give {' and '.join(missing)}.")
        operation = self.actions[action]
        arguments = {}
        for field in declared(operation, Callers.MCP):
            if field.name in given:
                arguments[field.field] = _converted(field, given[field.name])
        caller = replace(caller, dry_run=given.get("dry_run", False))
        [reply] = operation(**arguments).replies(caller)
        return reply.as_json()

    def _required(self, action: str) -> list[str]:
        """Names the arguments that an action cannot do without."""
        fields = declared(self.actions[action], Callers.MCP)
        return [field.name for field in fields if field.required]

    def _guess_action(self, given: JsonObject) -> str:
        """Picks the first action whose main argument is given, or else the one that needs least."""
        for action in self.actions:
            required = self._required(action)
            if required and required[0] in given:
                return action
        return min(self.actions, key=lambda action: len(self._required(action)))


def all_tools() -> dict[str, Tool]:
    """Builds a tool for each command that may be called through MCP."""
    tools = {}
    for name, command in commands_for(Callers.MCP).items():
        if isinstance(command, Door):
            continue
        if isinstance(command, Group):
            actions = command.actions_for(Callers.MCP)
        else:
            actions = {_ONLY_ACTION: command}
        description = f"{help_of(command).sentence} {command.advice}".strip()
        tools[name] = Tool(description, actions)
    return tools


def _schema_of(field: Declared) -> JsonObject:
    """Writes the JSON Schema of one argument."""
    schema: JsonObject = {"type": _JSON_TYPES[field.kind]}
    if field.choices:
        schema = {"enum": list(field.choices)}
    if field.parameter.bounds:
        minimum, maximum = field.parameter.bounds
        schema["minimum"] = minimum
        if maximum is not None:
            schema["maximum"] = maximum
    if field.is_repeated:
        schema = {"type": "array", "items": schema}
    if field.parameter.help:
        schema["description"] = field.parameter.help
    return schema


def _converted(field: Declared, value: Any) -> Any:
    """Converts a value from JSON to its field's type. To JSON Schema, 2.0 is an integer."""
    if field.is_repeated:
        return tuple(map(field.kind, value))
    return field.kind(value)
