"""The rules of task contracts and routing ledgers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.public_format.documents import Breach, everything_in, place_of, repeated_ids

_EXCLUDED = ("auth", "token", "cookie", "session-db", "secret")
_PLACEHOLDER = re.compile(r"(?i)\b(?:fixme|placeholder|tbd|todo)\b|<[^<>]+>")
# What the worker can see to alone is part of the work, and does not block it.
_OWN_WORK = re.compile(
    r"(?i)\b(?:code review|internal|lint|linting|(?:integration|regression|unit) test"
    r"|verification (?:failure|gate|pending))\b|patch_needed"
)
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


def contract_rules(contract: Any, _: Path) -> Iterator[Breach]:
    outputs = contract["outputs"]
    if [each["required"] for each in outputs if each["path"] == contract["canonicalPath"]] != [
        True
    ]:
        yield "canonicalPath", "it must be the path of exactly one output, and that one required"
    read_back = {step["readback"] for step in contract["verification"]}
    for number, output in enumerate(outputs):
        if output["required"] and output["path"] not in read_back:
            yield f"outputs[{number}]", "no verification has its path as `readback`"
    excluded = {name.strip().lower() for name in contract["securityExclusions"]}
    if missing := [name for name in _EXCLUDED if name not in excluded]:
        yield "securityExclusions", f"add {', '.join(missing)}"
    for steps, value in everything_in(contract):
        if isinstance(value, str) and _PLACEHOLDER.search(value):
            yield place_of(steps), "it is a placeholder; fill it in"
        elif (
            isinstance(value, str)
            and {"blockers", "blockedWhen"} & set(steps)
            and _OWN_WORK.search(value)
        ):
            yield place_of(steps), "a lint, a test or a review is part of the work, and no blocker"


def ledger_rules(ledger: Any, _: Path) -> Iterator[Breach]:
    yield from repeated_ids(ledger, "entries", "eventId")
    for number, event in enumerate(ledger["entries"]):
        place, actual = f"entries[{number}]", event.get("actualRoute")
        if event["failureType"] == "miss" and isinstance(actual, str) and actual.strip():
            yield place, "a miss went nowhere, so its `actualRoute` is empty"
        elif actual == event["expectedRoute"]:
            yield place, "`actualRoute` is the expected one, so nothing failed"
        mend = event["correction"] if event["status"] == "closed" else None
        if mend and mend["beforeHash"].lower() == mend["afterHash"].lower():
            yield f"{place}.correction", "its hashes are equal, so nothing has changed"
    for steps, _value in everything_in(ledger):
        if steps and str(steps[-1]).lower() in _PRIVATE_KEYS:
            yield place_of(steps), "a ledger holds metadata only; remove this key"
