"""Reading what a runtime prints, and what it sends to its model."""

import json
from typing import Any

from akm.process import LONGEST_COMPLAINT, Ran
from akm.runtimes.sessions import Answer


def json_objects(text: str) -> list[dict[str, Any]]:
    """Finds the JSON objects that start a line, among whatever else was printed."""
    found = []
    decoder = json.JSONDecoder()
    text = f"\n{text}"
    start = text.find("\n{")
    while start >= 0:
        try:
            value, end = decoder.raw_decode(text, start + 1)
            found.append(value)
        except ValueError:
            end = start + 1
        start = text.find("\n{", end)
    return found


def json_object_with(key: str, text: str) -> dict[str, Any]:
    """Finds the first printed JSON object that has this key. With none, the result is empty."""
    return next((each for each in json_objects(text) if key in each), {})


def no_answer(ran: Ran, reason: object = None) -> Answer:
    """Returns a failure, with the runtime's own reason or else the program's complaint."""
    return Answer(failure=str(reason or ran.complaint)[:LONGEST_COMPLAINT])


def text_in(value: Any) -> str:
    """Returns the words of a message to a model, or of a list of them, in any provider's format."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return text_in(value.get("text") or value.get("content"))
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_in, value)))
    return ""
