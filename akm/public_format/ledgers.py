"""The rules of a routing ledger."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.public_format.documents import Breach, everything_in, place_of, repeated_ids

_PRIVATE_KEYS = (
    "cookie",
    "messagebody",
    "prompt",
    "rawcontent",
    "secret",
    "session",
    "sessionbody",
    "token",
)


def check_ledger(ledger: Any, _folder: Path) -> Iterator[Breach]:
    """Checks that each event of a ledger is a real failure, and that no key holds private text."""
    yield from repeated_ids(ledger, "entries", "eventId")
    for number, event in enumerate(ledger["entries"]):
        yield from _check_event(event, f"entries[{number}]")
    for steps, _ in everything_in(ledger):
        if steps and str(steps[-1]).lower() in _PRIVATE_KEYS:
            yield Breach(place_of(steps), "a ledger holds metadata only; remove this key")


def _check_event(event: Any, place: str) -> Iterator[Breach]:
    """Checks that an event's routes fit its failure, and that its correction changed something."""
    actual = event.get("actualRoute")
    if event["failureType"] == "miss" and isinstance(actual, str) and actual.strip():
        yield Breach(place, "a miss went nowhere, so its `actualRoute` is empty")
    elif actual == event["expectedRoute"]:
        yield Breach(place, "`actualRoute` is the expected one, so nothing failed")
    if event["status"] != "closed":
        return
    correction = event["correction"]
    if correction and correction["beforeHash"].lower() == correction["afterHash"].lower():
        yield Breach(f"{place}.correction", "its hashes are equal, so nothing has changed")
