"""Reading runtimes' config files, and naming the keys that akm wants in them."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from akm.changes.files import Files
from akm.errors import AkmError

Syntax = Literal["json", "json5", "toml", "yaml", "text"]
Place = list[str | int]  # the keys and positions that lead to a value


@dataclass(frozen=True)
class Setting:
    """A value at `keys`, or one more element of the list there. In `text`, the whole file."""

    path: str
    syntax: Syntax
    keys: list[str]
    value: Any
    element: bool = False

    @property
    def is_entry(self) -> bool:
        """A table that is akm's as a whole, such as its MCP server. Others may add keys to it."""
        return isinstance(self.value, dict) and not self.element

    def place_in(self, data: Any) -> Place | None:
        """Where akm's part stands. One that runs a command is known by that, whatever was added."""
        found, command = dig(data, *self.keys), next((c for _, c in commands_in(self.value)), None)
        if self.element and self.value in as_list(found):
            return [*self.keys, found.index(self.value)]
        if command is None:
            is_ours = (
                self.is_in(data) if self.is_entry or self.syntax == "text" else found == self.value
            )
            return [*self.keys] if is_ours and not self.element else None
        places = (place for place, other in commands_in(found) if other == command)
        return next(([*self.keys, *place] for place in places if bool(place) == self.element), None)

    def is_in(self, data: Any) -> bool:
        if self.is_entry:
            return all(dig(data, *self.keys, key) == value for key, value in self.value.items())
        if self.syntax == "text":
            return isinstance(data, str) and self.value in data
        return self.place_in(data) is not None or self.is_wrapped_in(data)

    def is_wrapped_in(self, data: Any) -> bool:
        """Whether the user has made akm's hook part of a longer line of their own."""
        ours = [rf"{re.escape(command)}\s*[|;&>]" for _, command in commands_in(self.value)]
        lines = (line for _, line in commands_in(dig(data, *self.keys)))
        return any(re.search(pattern, line) for line in lines for pattern in ours)

    def is_set(self, files: Files) -> bool:
        return self.is_in(read_config(files, Path(self.path), self.syntax))


def parse_config(text: str, syntax: Syntax) -> Any:
    if syntax == "text":
        return text
    try:
        data = _parse(text, syntax) if text.strip() else None
    except (ValueError, RecursionError) as error:
        reason = " ".join(str(error).split())[:200]
    else:
        if data is None or isinstance(data, dict):
            return data or {}
        reason = "it holds no keys"
    raise AkmError("config-invalid", f"it is not valid {syntax.upper()} ({reason})")


def read_config(files: Files, path: Path, syntax: Syntax) -> Any:
    """Empty for a file that is missing or broken: a runtime takes no setting from it either."""
    try:
        return parse_config(files.text(path), syntax)
    except (AkmError, OSError):
        return {}


def dig(data: Any, *place: str | int) -> Any:
    for step in place:
        if isinstance(step, int):
            data = data[step] if step < len(as_list(data)) else None
        else:
            data = data.get(step) if isinstance(data, dict) else None
    return data


def commands_in(value: Any, depth: int = 4) -> Iterator[tuple[Place, str]]:
    """Each `command` in a hook or a server, with the place of the table that has it."""
    if isinstance(command := dig(value, "command"), str):
        yield [], command
    elif depth:
        steps: Place = [*as_dict(value), *range(len(as_list(value)))]
        for step in steps:
            yield from (
                ([step, *place], found) for place, found in commands_in(value[step], depth - 1)
            )


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_number(value: Any, default: int) -> int:
    return int(value) if isinstance(value, int | float) and value >= 0 else default


def _parse(text: str, syntax: Syntax) -> Any:
    if syntax == "toml":
        return tomllib.loads(text)
    if syntax == "yaml":
        import yaml

        try:
            return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except yaml.MarkedYAMLError as error:  # its own message would quote the file
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ValueError(f"line {line}: {error.problem}") from None
        except yaml.YAMLError as error:
            raise ValueError(error) from None
    try:
        return json.loads(text)
    except ValueError:
        if syntax == "json":
            raise
    import json5  # slow, so plain JSON was tried first

    return json5.loads(text)
