"""`route --batch`: a file with one request on each line, as JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from akm.calling.reading import read_input
from akm.errors import RefusedError
from akm.parameters import USER, declared
from akm.progress import warn
from akm.routing.request import Request, RouteOptions
from akm.text.decoding import MAX_BYTES, decode

_LARGEST_BATCH = 5 * MAX_BYTES
_LINE = re.compile(r"^.*$", re.MULTILINE)
_OPTIONS = {option.name: option for option in declared(RouteOptions, USER)}
_WRONG_SHAPE = (
    'cannot be read. Write {"text": "…"}, with options as text and flags as true or false.'
)


def requests_in(batch: BinaryIO, defaults: Request) -> Iterator[Request | RefusedError]:
    """Yields the request on each line of a batch, or the reason why that line cannot be read."""
    file = decode(read_input(batch, batch.name, _LARGEST_BATCH), batch.name)
    if file.doubt:
        warn(f"{batch.name}: {file.doubt}, undo this and route it again.")
    for number, line in enumerate(_LINE.finditer(file.text), 1):
        if not line[0].strip():
            continue
        try:
            options = _options_in(line[0])
        except ValueError as error:
            yield RefusedError("batch-invalid", f"{batch.name}:{number} {error}")
        else:
            yield replace(defaults, **options)


def _options_in(line: str) -> dict[str, Any]:
    """Reads one line into fields of a request. A `ValueError` says what is wrong with the line."""
    try:
        row = {key.replace("-", "_"): value for key, value in json.loads(line).items()}
    except (ValueError, AttributeError, RecursionError):
        raise ValueError(_WRONG_SHAPE) from None
    unknown = sorted(row.keys() - _OPTIONS.keys())
    if unknown:
        raise ValueError(f"has the unknown key {', '.join(unknown)}. Use {', '.join(_OPTIONS)}.")
    options = {}
    for key, value in row.items():
        if value is None:
            continue
        if not isinstance(value, _OPTIONS[key].kind):
            raise ValueError(_WRONG_SHAPE)
        options[_OPTIONS[key].field] = value
    if "text" not in options:
        raise ValueError(_WRONG_SHAPE)
    return options
