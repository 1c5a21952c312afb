"""A header against `schema/note.schema.json`, and the corrections that have one right answer."""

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
    from jsonschema import Draft202012Validator

RULES: dict[str, dict[str, Any]] = NOTE_SCHEMA["properties"]
DATES = ("date created", "date modified")

_PATTERNS = {key: re.compile(rule["pattern"]) for key, rule in RULES.items() if "pattern" in rule}
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.년] ?(\d{1,2}) ?[-/.월] ?(\d{1,2}) ?[.일]?|(\d{4})(\d\d)(\d\d)"
)


def problems(fields: Mapping[str, Value]) -> Iterator[tuple[str, str]]:
    """Each faulty key, with what is wrong and what to write."""
    if is_plainly_valid(fields):
        return
    reported: set[str] = set()
    for error in _validator().iter_errors(dict(fields)):
        if error.validator == "required":
            for key in set(error.validator_value) - set(fields) - reported:
                reported.add(key)
                other = misspelled_key(key, fields)
                yield key, f"`{other}` must be spelled `{key}`" if other else f"`{key}` is missing"
        elif (key := str(error.path[0])) not in reported:
            reported.add(key)
            allowed = error.validator_value if error.validator == "enum" else None
            wanted = f"one of {', '.join(allowed)}" if allowed else RULES[key]["description"]
            yield key, f"`{key}` is {_shown(fields[key])}; it must be {wanted}"
    for key in set(DATES) & set(fields) - reported:
        if not _is_a_day(str(fields[key])):
            yield key, f"`{key}` is {_shown(fields[key])}, and there is no such day"


def is_plainly_valid(fields: Mapping[str, Value]) -> bool:
    """Accept the usual note from the schema's own tables, and leave the rest to jsonschema.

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
    rule = RULES[key]
    if "enum" in rule:
        return value in rule["enum"]
    if rule["type"] == "array":
        return isinstance(value, list)
    matches = isinstance(value, str) and _PATTERNS[key].search(value) is not None
    return matches and (key not in DATES or _is_a_day(str(value)))


def misspelled_key(key: str, fields: Mapping[str, Value]) -> str | None:
    return next((other for other in fields if other != key and _bare(other) == _bare(key)), None)


def respelled(key: str, value: Value) -> Value:
    """The value as the schema wants it, where there is no doubt what was meant; else None."""
    if is_allowed(key, value) and key != "akmType":
        return value
    if not isinstance(value, str):
        return None
    if key in DATES:
        day = _YEAR_FIRST.fullmatch(value.strip())
        numbers = [int(number) for number in day.groups() if number] if day else None
        spelled = numbers and "{:04}-{:02}-{:02}".format(*numbers)
        return spelled if spelled and is_allowed(key, spelled) else None
    if RULES[key].get("type") == "array":
        return [word.strip() for word in value.split(",") if word.strip()]
    types = [name for layer in LAYERS.values() for name in layer.types]
    choices = types if key == "akmType" else RULES[key].get("enum", [])
    return next((choice for choice in choices if _bare(choice) == _bare(value)), None)


@cache
def _validator() -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(NOTE_SCHEMA)


def _is_a_day(value: str) -> bool:
    try:
        date.fromisoformat(value[:10])
    except ValueError:
        return False
    return True


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _shown(value: Value) -> str:
    if isinstance(value, str):
        return f'"{gist.shorten(" ".join(mask(value).split()), 60)}"'
    return "a list" if isinstance(value, list) else "a mapping"
