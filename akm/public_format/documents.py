"""Reading a document to check, and naming the places in it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from akm.errors import AkmError
from akm.text.decoding import MAX_BYTES, decode
from akm.text.markdown import code_blocks

_DEEPEST_NESTING = 100

Steps = tuple[str | int, ...]  # the keys and indexes that lead to a value in a document


class Breach(NamedTuple):
    """A place in a document, and what is wrong there."""

    place: str
    problem: str


def read_document(path: Path, kind: str) -> Any:
    """Parses a file of JSON, of Markdown with one `json` fence, or, for a ledger, of JSON Lines."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise AkmError("unreadable", f"it is not a file of at most {MAX_BYTES >> 20} MB")
    text = decode(path.read_bytes(), "it").text
    suffix = path.suffix.lower()
    if suffix == ".md":
        fences = [code for language, code in code_blocks(text) if language == "json"]
        if len(fences) != 1:
            raise AkmError("unreadable", f"it has {len(fences)} `json` fences; keep exactly one")
        return _parse_json(fences[0], "its fence")
    if suffix == ".jsonl" and kind == "routing-ledger":
        lines = enumerate(text.split("\n"), 1)
        entries = [_parse_json(line, f"line {number}") for number, line in lines if line.strip()]
        return {"schemaVersion": "1.0.0", "entries": entries}
    return _parse_json(text, "it")


def place_of(steps: Iterable[str | int]) -> str:
    """Spells the way to a value, such as `outputs[2].path`."""
    spelled = ""
    for step in steps:
        if isinstance(step, int):
            spelled += f"[{step}]"
        else:
            spelled += f".{step}"
    return spelled.lstrip(".") or "the document"


def everything_in(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Yields a JSON value and every value within it, each after the steps that lead to it."""
    yield steps, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from everything_in(inner, (*steps, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from everything_in(inner, (*steps, index))


def repeated_ids(document: Any, rows: str, key: str) -> Iterator[Breach]:
    """Reports each value of `key` that several members of the document's list `rows` have."""
    counts = Counter(row[key] for row in document[rows])
    for name, count in counts.items():
        if count > 1:
            yield Breach(rows, f"{count} have the {key} `{name}`; give each its own")


def _parse_json(text: str, name: str) -> Any:
    """Parses JSON that is not nested too deeply. An error calls the text by `name`."""
    too_deep = AkmError("unreadable", f"{name} is nested more than {_DEEPEST_NESTING} deep")
    try:
        value = json.loads(text)
    except ValueError as error:
        raise AkmError("unreadable", f"{name} is not JSON: {error}") from None
    except RecursionError:
        raise too_deep from None
    if any(len(steps) >= _DEEPEST_NESTING for steps, _ in everything_in(value)):
        raise too_deep
    return value
