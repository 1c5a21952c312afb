"""The schema of the replies and the manual's tables are derived from the code, and committed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

import msgspec
import pytest
from jsonschema import Draft202012Validator

from akm.calling.operation import Reply
from akm.changes.transaction import Receipt
from akm.findings import Finding, report
from scripts.generate import CHECKOUT, WRITERS
from scripts.output_schema import reply_schema
from tests.support.contract import SCHEMA


@pytest.mark.parametrize("name", WRITERS)
def test_a_generated_file_is_current(name):
    is_current = (CHECKOUT / name).read_text(encoding="utf-8") == WRITERS[name]()
    assert is_current, f"{name} is out of date. Run `make docs`, or `python -m scripts.generate`."


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)


class Renamed(msgspec.Struct):
    kind: str = msgspec.field(name="as")


class Sometimes(TypedDict):
    always: int
    sometimes: NotRequired[str]


@dataclass(frozen=True)
class Everything:
    renamed: Renamed
    path: Path
    findings: list[Finding]
    colour: Literal["red", "green"] | None = None


def test_a_reply_fits_the_schema_of_its_type_and_a_wrong_one_does_not():
    schema = {"$defs": SCHEMA["$defs"], **reply_schema((Everything, Sometimes, Receipt))}
    validator = Draft202012Validator(schema)
    result = Everything(Renamed("tool"), Path("a.md"), [report("link-broken", "gone", "a.md")])
    reply = json.loads(json.dumps(Reply([], (result, Sometimes(always=1)), Receipt()).as_json()))

    validator.validate(reply)
    assert reply["renamed"] == {"as": "tool"}
    for key in ("colour", "always", "change"):
        assert not validator.is_valid({name: reply[name] for name in reply if name != key})
    for wrong in ({"colour": "blue"}, {"sometimes": 1}, {"findings": [{}]}, {"renamed": {}}):
        assert not validator.is_valid(reply | wrong)
