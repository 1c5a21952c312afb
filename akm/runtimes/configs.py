"""Reading runtimes' config files, and naming the keys that akm wants in them."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from akm.changes.changeset import ChangeSet
from akm.config import tilde
from akm.errors import AkmError

Syntax = Literal["json", "json5", "toml", "yaml", "text"]


@dataclass(frozen=True)
class Setting:
    """A value at `keys`, or one more element of the list there. In `text`, the whole file."""

    path: str
    syntax: Syntax
    keys: list[str]
    value: Any
    element: bool = False

    def is_in(self, data: Any) -> bool:
        found = dig(data, *self.keys)
        return bool(self.value in as_list(found) if self.element else found == self.value)

    def is_set(self, files: ChangeSet) -> bool:
        return self.is_in(read_config(files, Path(self.path), self.syntax))


def parse_config(text: str, syntax: Syntax, path: Path) -> Any:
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
    raise AkmError(
        "config-invalid",
        f"{tilde(path)} is not valid {syntax.upper()} ({reason}); nothing was changed. "
        "Correct it first.",
    )


def read_config(files: ChangeSet, path: Path, syntax: Syntax) -> Any:
    """Empty for a file that is missing or broken: a runtime takes no setting from it either."""
    try:
        return parse_config(files.text(path), syntax, path)
    except (AkmError, OSError):
        return {}


def dig(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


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
