"""Answers that take a slow library to work out, kept ready for the next run.

Each answer is kept together with its whole source, such as the text of a TOML file, and is used only
while the source is the same. So none is ever stale. The file is in the state folder, which no agent
can write. Only hooks write it, and it can be deleted at any time.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

FILE_NAME = "prepared.json"

_Answers = dict[str, list[str]]  # by name: the source, and the answer as JSON


def answer(name: str, source: str, work_out: Callable[[], Any]) -> Any:
    """Returns what `work_out` makes of a source. It is called only if the source is new."""
    answers = _current(_usual_file())
    try:
        known_source, known = answers[name]
        if known_source == source:
            return json.loads(known)
    except (KeyError, TypeError, ValueError):
        pass
    value = work_out()
    try:
        answers[name] = [source, json.dumps(value)]
    except TypeError:  # TOML has dates, and JSON has not
        answers.pop(name, None)
    return value


def toml(file: os.PathLike[str]) -> dict[str, Any]:
    """Parses a TOML file. Raises `ValueError` if it is not TOML."""
    with open(file, encoding="utf-8") as stream:
        text = stream.read().removeprefix("\ufeff")
    return toml_in(text, os.fspath(file))


def toml_in(text: str, name: str) -> dict[str, Any]:
    """Parses the text of the TOML file with this name."""

    def parse() -> dict[str, Any]:
        import tomllib

        return tomllib.loads(text)

    keys: dict[str, Any] = answer(name, text, parse)
    return keys


def has_news() -> bool:
    """Tells whether this run has worked out an answer that the file lacks."""
    file = _usual_file()
    return _current(file) != _stored(file)


def content() -> bytes:
    """Returns what the file is to hold."""
    return json.dumps(_current(_usual_file())).encode()


@cache
def _current(file: str) -> _Answers:
    """Holds the stored answers, and those that this run has added."""
    return dict(_stored(file))


@cache
def _stored(file: str) -> _Answers:
    """Reads the stored answers. A file that is missing or damaged has none."""
    try:
        with open(file, "rb") as stream:
            return dict(json.load(stream))
    except (OSError, TypeError, ValueError, RecursionError):
        return {}


def _usual_file() -> str:
    """Says where to look for the file, before platformdirs has been asked for the state folder.

    The file is only ever written where platformdirs says, so a wrong guess costs nothing but time.
    """
    if sys.platform == "win32":
        folder = os.path.expanduser("~/AppData/Local")
    elif os.path.isabs(os.environ.get("XDG_STATE_HOME", "")):
        folder = os.environ["XDG_STATE_HOME"]
    elif sys.platform == "darwin":
        folder = os.path.expanduser("~/Library/Application Support")
    else:
        folder = os.path.expanduser("~/.local/state")
    return os.path.join(folder, "akm", FILE_NAME)
