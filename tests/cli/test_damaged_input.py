import json

import pytest

from tests.support.files import tree, write
from tests.support.terminal import akm, call, error_of


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("adapters.json", {"installations": None}),
        ("adapters.json", {"installations": [5]}),
        ("adapters.json", {"skills": {"codex": None}}),
        ("adapters.json", []),
        ("last-audit.json", {"errors": None}),
        ("schedule.json", {"installed": "yesterday"}),
        ("schedule.json", {"scheduler": "at", "extras": 5}),
        ("heartbeat.json", {"time": 5}),
    ],
)
def test_a_damaged_record_is_named_and_a_session_still_gets_its_brief(home, vault, name, record):
    call("route", "--as", "preference", "Tabs.")
    write(home / ".local/state/akm" / name, json.dumps(record))
    results = [akm(*command) for command in (["brief"], ["status"], ["schedule", "status"])]
    assert "Tabs." in results[0].out
    assert any(f"{name} is damaged" in result.err for result in results)


def test_a_folder_in_the_config_that_cannot_be_one_is_named(home, vault):
    write(home / ".config/akm/config.toml", 'default = "~nobody-at-all"')
    assert "~nobody-at-all" in error_of("brief")["message"]
    assert error_of("import", "~nobody-at-all", "--vault", vault)["code"] == "source-unknown"


def test_a_misspelt_batch_key_is_named_and_its_line_is_not_filed(vault):
    before, line = tree(vault), '{"text": "Herons wade.", "soruce": "https://example.com"}'
    assert "soruce" in call("route", "--batch", "-", stdin=line, status=1)["reasons"][0]
    assert tree(vault) == before
