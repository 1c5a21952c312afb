"""Reading a document to check, and naming the places in it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from akm.errors import AkmError
from akm.text.decoding import MAX_BYTES, decode
from akm.text.markdown import code_blocks

Breach = tuple[str, str]  # a place, and the rule that it breaks
_DEEPEST = 100


def read_document(path: Path, kind: str) -> Any:
    """JSON, Markdown with one `json` fence, or for a ledger JSON Lines."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise AkmError("unreadable", f"it is not a file of at most {MAX_BYTES >> 20} MB")
    text, suffix = decode(path.read_bytes(), "it").text, path.suffix.lower()
    if suffix == ".md":
        fences = [code for language, code in code_blocks(text) if language == "json"]
        if len(fences) != 1:
            raise AkmError("unreadable", f"it has {len(fences)} `json` fences; keep exactly one")
        return _parsed(fences[0], "its fence")
    if suffix == ".jsonl" and kind == "routing-ledger":
        lines = enumerate(text.split("\n"), 1)
        entries = [_parsed(line, f"line {number}") for number, line in lines if line.strip()]
        return {"schemaVersion": "1.0.0", "entries": entries}
    return _parsed(text, "it")


def place_of(steps: Iterable[str | int]) -> str:
    spelled = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return spelled.lstrip(".") or "the document"


def everything_in(value: Any, *steps: str | int) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Each value at any depth, with the steps that lead to it."""
    yield steps, value
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for step, each in inner:
        yield from everything_in(each, *steps, step)


def repeated_ids(document: Any, rows: str, key: str) -> Iterator[Breach]:
    for name, count in Counter(row[key] for row in document[rows]).items():
        if count > 1:
            yield rows, f"{count} have the {key} `{name}`; give each its own"


def _parsed(text: str, name: str) -> Any:
    try:
        value = json.loads(text)
        if all(len(steps) < _DEEPEST for steps, _ in everything_in(value)):
            return value
    except ValueError as error:
        raise AkmError("unreadable", f"{name} is not JSON: {error}") from None
    except RecursionError:
        pass
    raise AkmError("unreadable", f"{name} is nested more than {_DEEPEST} deep")
