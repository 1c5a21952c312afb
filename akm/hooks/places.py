"""Dotted places in JSON, such as `extra.messages.0.text`."""

from __future__ import annotations

TYPE_CHECKING = False  # importing `typing` is too slow here
if TYPE_CHECKING:
    from typing import Any


def value_at(data: Any, place: str) -> Any:
    """Returns the value at a place, or None if the data has no such place."""
    for step in place.split("."):
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and step.isdecimal() and int(step) < len(data):
            data = data[int(step)]
        else:
            return None
    return data


def put_at(data: dict[str, Any], place: str, value: object) -> None:
    """Sets the value at a place, and makes the tables that lead to it."""
    *outer_keys, last_key = place.split(".")
    for key in outer_keys:
        data = data.setdefault(key, {})
    data[last_key] = value
