"""Checks a header against `schema/note.schema.json`, and finds the corrections that are certain."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any

from akm.secrets import mask
from akm.text import gist
from akm.text.frontmatter import Value
from akm.vault.layers import LAYERS, NOTE_SCHEMA

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

RULES: dict[str, dict[str, Any]] = NOTE_SCHEMA["properties"]
DATES = ("date created", "date modified")

_PATTERNS = {key: re.compile(rule["pattern"]) for key, rule in RULES.items() if "pattern" in rule}
_SHOWN_CHARACTERS = 60
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.년] ?(\d{1,2}) ?[-/.월] ?(\d{1,2}) ?[.일]?|(\d{4})(\d\d)(\d\d)"
)


def problems(fields: Mapping[str, Value]) -> Iterator[tuple[str, str]]:
    """Gives each faulty key of a header once, with what is wrong and what to write."""
    if is_plainly_valid(fields):
        return
    messages: dict[str, str] = {}
    for error in _validator().iter_errors(dict(fields)):
        if error.validator == "required":
            for key in set(error.validator_value) - set(fields):
                messages.setdefault(key, _missing_key_message(key, fields))
        else:
            key = str(error.path[0])
            messages.setdefault(key, _wrong_value_message(key, fields[key], error))
    for key in DATES:
        if key in fields and not _is_a_day(str(fields[key])):
            messages.setdefault(key, f"`{key}` is {_shown(fields[key])}, and there is no such day")
    yield from messages.items()


def is_plainly_valid(fields: Mapping[str, Value]) -> bool:
    """Says whether a header is a usual and valid one. Any other is left to jsonschema.

    jsonschema takes longer to import than a warm run may last. A property test holds the two
    to the same answer.
    """
    layer = LAYERS.get(str(fields.get("akmLayer")))
    return (
        layer is not None
        and fields.get("akmType") in layer.types
        and all(key in fields for key in layer.required)
        and all(is_allowed(key, value) for key, value in fields.items() if key in RULES)
    )


def is_allowed(key: str, value: Value) -> bool:
    """Says whether the schema allows this value for this key, in a note of any layer."""
    rule = RULES[key]
    if "enum" in rule:
        return value in rule["enum"]
    if rule["type"] == "array":
        return isinstance(value, list)
    if not isinstance(value, str) or not _PATTERNS[key].search(value):
        return False
    return key not in DATES or _is_a_day(value)


def misspelled_key(key: str, fields: Mapping[str, Value]) -> str | None:
    """Finds a key of the header that differs from this one only in case, blanks or dashes."""
    return next((other for other in fields if other != key and _bare(other) == _bare(key)), None)


def respelled(key: str, value: Value) -> Value:
    """Spells a value as the schema wants it. Returns None if there is any doubt what was meant."""
    if is_allowed(key, value) and key != "akmType":
        return value
    if not isinstance(value, str):
        return None
    if key in DATES:
        return _respelled_date(key, value)
    if RULES[key].get("type") == "array":
        return [word.strip() for word in value.split(",") if word.strip()]
    choices = RULES[key].get("enum", [])
    if key == "akmType":
        choices = [name for layer in LAYERS.values() for name in layer.types]
    return next((choice for choice in choices if _bare(choice) == _bare(value)), None)


def _respelled_date(key: str, value: str) -> str | None:
    """Spells a date that starts with its year as YYYY-MM-DD."""
    match = _YEAR_FIRST.fullmatch(value.strip())
    if match is None:
        return None
    year, month, day = (int(number) for number in match.groups() if number)
    spelled = f"{year:04}-{month:02}-{day:02}"
    if not is_allowed(key, spelled):
        return None
    return spelled


def _missing_key_message(key: str, fields: Mapping[str, Value]) -> str:
    other = misspelled_key(key, fields)
    if other:
        return f"`{other}` must be spelled `{key}`"
    return f"`{key}` is missing"


def _wrong_value_message(key: str, value: Value, error: "ValidationError") -> str:
    if error.validator == "enum" and isinstance(error.validator_value, list):
        wanted = f"one of {', '.join(error.validator_value)}"
    else:
        wanted = RULES[key]["description"]
    return f"`{key}` is {_shown(value)}; it must be {wanted}"


@cache
def _validator() -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(NOTE_SCHEMA)


def _is_a_day(value: str) -> bool:
    """Says whether a text starts with a date that the calendar has."""
    try:
        date.fromisoformat(value[:10])
    except ValueError:
        return False
    return True


def _bare(name: str) -> str:
    """Returns a name in lower case, without blanks, dashes and underscores."""
    return re.sub(r"[\s_-]", "", name).lower()


def _shown(value: Value) -> str:
    """Describes a value for a message: short, on one line, and with its secrets masked."""
    if isinstance(value, str):
        one_line = " ".join(mask(value).split())
        return f'"{gist.shorten(one_line, _SHOWN_CHARACTERS)}"'
    if isinstance(value, list):
        return "a list"
    return "a mapping"
