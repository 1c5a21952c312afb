"""Results as JSON, the same for the command line and for MCP."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any


def as_object(*results: object) -> dict[str, Any]:
    """One JSON object with the keys of all these dataclasses and mappings."""
    return {key: value for result in results for key, value in _plain(result).items()}


def dumps(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def _plain(value: object) -> Any:
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
