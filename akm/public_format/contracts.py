"""The rules of a task contract."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.public_format.documents import Breach, everything_in, place_of

_ALWAYS_EXCLUDED = ("auth", "token", "cookie", "session-db", "secret")
_PLACEHOLDER = re.compile(r"(?i)\b(?:fixme|placeholder|tbd|todo)\b|<[^<>]+>")
# What the worker can see to alone is part of the work, and does not block it.
_OWN_WORK = re.compile(
    r"(?i)\b(?:code review|internal|lint|linting|(?:integration|regression|unit) test"
    r"|verification (?:failure|gate|pending))\b|patch_needed"
)


def check_contract(contract: Any, _folder: Path) -> Iterator[Breach]:
    """Checks that a contract's outputs are verified, secrets are excluded, and its texts are filled in."""
    yield from _check_outputs(contract)
    excluded = {name.strip().lower() for name in contract["securityExclusions"]}
    missing = [name for name in _ALWAYS_EXCLUDED if name not in excluded]
    if missing:
        yield Breach("securityExclusions", f"add {', '.join(missing)}")
    yield from _check_texts(contract)


def _check_outputs(contract: Any) -> Iterator[Breach]:
    """Checks that one required output is the canonical one, and that each required one is read back."""
    outputs = contract["outputs"]
    canonical = [output for output in outputs if output["path"] == contract["canonicalPath"]]
    if len(canonical) != 1 or not canonical[0]["required"]:
        problem = "it must be the path of exactly one output, and that one required"
        yield Breach("canonicalPath", problem)
    read_back = {step["readback"] for step in contract["verification"]}
    for number, output in enumerate(outputs):
        if output["required"] and output["path"] not in read_back:
            yield Breach(f"outputs[{number}]", "no verification has its path as `readback`")


def _check_texts(contract: Any) -> Iterator[Breach]:
    """Reports each placeholder, and each blocker that is really part of the work."""
    for steps, value in everything_in(contract):
        if not isinstance(value, str):
            continue
        is_blocker = "blockers" in steps or "blockedWhen" in steps
        if _PLACEHOLDER.search(value):
            yield Breach(place_of(steps), "it is a placeholder; fill it in")
        elif is_blocker and _OWN_WORK.search(value):
            problem = "a lint, a test or a review is part of the work, and no blocker"
            yield Breach(place_of(steps), problem)
