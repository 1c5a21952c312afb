"""A program written against a release keeps working. The fixture only ever gains entries."""

import json
from pathlib import Path

import pytest

from akm.mcp.tools import all_tools
from tests.support import surface
from tests.support.contract import SCHEMA

RELEASED = json.loads((Path(__file__).parent / "fixtures/released-surface.json").read_text())


def test_every_flag_and_argument_is_still_taken():
    today = surface.commands()
    for name, then in RELEASED["commands"].items():
        now = today[name]
        optional = {key: "value" for key, form in then["options"].items() if form == "required"}
        taken = {
            *now["options"].items(),
            *((key, "required") for key, _ in optional.items() & now["options"].items()),
        }
        assert then["options"].items() <= taken, name
        assert all(
            now["options"][new] != "required"
            for new in now["options"].keys() - then["options"].keys()
        )
        known = len(then["arguments"])
        kept, added = now["arguments"][:known], now["arguments"][known:]
        assert [count for count, _ in then["arguments"]] == [count for count, _ in kept], name
        assert all(
            was or not is_ for (_, was), (_, is_) in zip(then["arguments"], kept, strict=True)
        )
        assert not any(is_required for _, is_required in added), name


@pytest.mark.parametrize("name", RELEASED["tools"])
def test_every_mcp_tool_takes_what_it_took(name):
    then, now = RELEASED["tools"][name], all_tools()[name]
    assert (set(now.schema["required"]) <= set(then["required"]), now.read_only) == (
        True,
        then["read_only"],
    )
    for key, rules in then["properties"].items():
        today = now.schema["properties"][key]
        assert set(rules.pop("enum", [])) <= set(today.get("enum", []))
        assert rules.items() <= today.items()


@pytest.mark.parametrize("name", RELEASED["library"])
def test_the_library_keeps_its_signatures(name):
    then, now = RELEASED["library"][name], surface.library()[name]
    by_position = [parameter for parameter in then if parameter[1]]
    assert now[: len(by_position)] == by_position
    assert all(parameter in now for parameter in then)
    assert all(default != "required" for *_, default in (p for p in now if p not in then))


@pytest.mark.parametrize("name", RELEASED["keys"])
def test_every_json_key_is_still_promised(name):
    """Every reply in every test is held to the schema, so this holds the replies themselves."""
    assert set(RELEASED["keys"][name]) <= set(surface.promised_keys(SCHEMA["$defs"][name]))
