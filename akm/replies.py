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
    """Masks the secrets in a text, and spells out its control codes so that none takes effect."""
    return _CONTROL.sub(lambda match: ascii(match[0]).strip("'"), mask(text))


def as_object(*results: object) -> dict[str, Any]:
    """Joins the keys of these dataclasses and mappings in one JSON object, with secrets masked."""
    joined = {}
    for result in results:
        joined.update(_as_json(result))
    return joined


def error_object(code: str, message: str) -> dict[str, Any]:
    """Builds the JSON object of a call that could not go on."""
    return as_object({"error": {"code": code, "message": message}})


def dumps(data: dict[str, Any]) -> str:
    """Writes an object from `as_object` as one line of JSON, with its control codes escaped."""
    text = json.dumps(data, ensure_ascii=False)
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _as_json(value: Any) -> Any:
    """Turns a value into the lists, mappings and scalars of JSON, and masks every text in it."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    if isinstance(value, Mapping):
        return {key: _as_json(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: _as_json(getattr(value, name)) for name in names}
    if hasattr(value, "__struct_fields__"):  # a `msgspec.Struct`; hooks must not import msgspec
        keys = zip(value.__struct_encode_fields__, value.__struct_fields__, strict=True)
        return {key: _as_json(getattr(value, name)) for key, name in keys}
    return mask(str(value))
