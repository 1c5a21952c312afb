"""The one way out. All that is printed or returned has its secrets masked and its control codes shown."""

import dataclasses
import json
import re
from collections.abc import Mapping
from typing import Any

from akm.secrets import mask

# What a terminal would act on, and what reorders the text around it.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], mask(text))


def as_object(*results: object) -> dict[str, Any]:
    """One JSON object with the keys of all these dataclasses and mappings."""
    return {key: value for result in results for key, value in _plain(result).items()}


def error_object(code: str, message: str) -> dict[str, Any]:
    """Builds the JSON object of a call that could not go on."""
    return as_object({"error": {"code": code, "message": message}})


def dumps(data: dict[str, Any]) -> str:
    """For what `as_object` made. A reader of the JSON gets control codes back as they were."""
    text = json.dumps(data, ensure_ascii=False)
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(value: object) -> Any:
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, int | float) else mask(str(value))
