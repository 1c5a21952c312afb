"""Filling in the placeholders of a runtime's definition, such as `{command}`."""

import re
from collections.abc import Mapping
from typing import Any

# `${NAME}` belongs to a shell.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Returns a text, a list or a table with the values in place of their placeholders.

    A text that is one placeholder alone becomes the value itself, of whatever type. A key whose
    value is then None is left out. A name that has no value stays as it is written.
    """
    if isinstance(template, dict):
        table = {key: filled(inner, values) for key, inner in template.items()}
        return {key: value for key, value in table.items() if value is not None}
    if isinstance(template, list):
        return _filled_list(template, values)
    if not isinstance(template, str):
        return template
    alone = _PLACEHOLDER.fullmatch(template)
    if alone:
        return values.get(alone[1], template)
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def placeholders_in(template: Any) -> set[str]:
    """Returns the names of the placeholders anywhere in a text, a list or a table."""
    if isinstance(template, str):
        return set(_PLACEHOLDER.findall(template))
    if isinstance(template, dict):
        return placeholders_in(list(template.values()))
    if isinstance(template, list):
        return set().union(*map(placeholders_in, template))
    return set()


def _filled_list(templates: list[Any], values: Mapping[str, Any]) -> list[Any]:
    """Fills each element. A placeholder that stands for a list gives all of its elements."""
    result = []
    for template in templates:
        value = filled(template, values)
        if isinstance(template, str) and isinstance(value, list):
            result.extend(value)
        else:
            result.append(value)
    return result
