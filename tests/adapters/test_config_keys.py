import json
import tomllib

import json5
import pytest
import yaml

from tests.support.files import write
from tests.support.terminal import AKM, call

EVERYTHING = ("--allow", "--hook", "--mcp")


def test_permissions_never_change_without_allow(home, vault, entry_files):
    reply = call("adapters", "install", "claude-code")
    assert not (home / ".claude/settings.json").exists()
    assert reply["findings"][0]["fix"] == "akm adapters install claude-code --allow"


def test_allow_grants_the_agent_door_and_the_notes(home, vault):
    call("adapters", "install", "claude-code", "codex", "--allow")

    rules = json.loads((home / ".claude/settings.json").read_text())["permissions"]["allow"]
    assert rules == [f"Bash({AKM} agent *)", f"Read(/{vault}/**)", f"Edit(/{vault}/**/*.md)"]
    assert f'pattern=["{AKM}", "agent"]' in (home / ".codex/rules/akm.rules").read_text()
    assert ".git" not in (home / ".codex/config.toml").read_text()


@pytest.mark.parametrize(
    ("runtime", "name", "parse", "text"),
    [
        ("claude-code", ".claude/settings.json", json.loads, '{"model":"x"}'),
        ("claude-code", ".claude/settings.json", json.loads, "{}\n"),
        (
            "claude-code",
            ".claude/settings.json",
            json.loads,
            '{\r\n\t"permissions": {"allow": []},\r\n\t"n": 1.50\r\n}',
        ),
        (
            "claude-code",
            ".claude/settings.json",
            json.loads,
            '{"hooks": {"SessionStart": [{"x": "\\ud55c"}]}}',
        ),
        (
            "codex",
            ".codex/config.toml",
            tomllib.loads,
            '# mine\nmodel = "x" # why\n\n[mcp_servers.a]\ncommand = "a"',
        ),
        (
            "codex",
            ".codex/config.toml",
            tomllib.loads,
            '[sandbox_workspace_write]\nwritable_roots = [\n  "/a", # mine\n]\n',
        ),
        (
            "codex",
            ".codex/config.toml",
            tomllib.loads,
            "[sandbox_workspace_write] # 주석\nnetwork_access = true\n",
        ),
        ("hermes", ".hermes/config.yaml", yaml.safe_load, "# 주석 only\n"),
        (
            "hermes",
            ".hermes/config.yaml",
            yaml.safe_load,
            "hooks: {}\nmcp_servers:\nmodel: x # why",
        ),
        (
            "hermes",
            ".hermes/config.yaml",
            yaml.safe_load,
            "hooks:\n    pre_llm_call:\n    - command: mine # 왜\n",
        ),
        (
            "openclaw",
            ".openclaw/openclaw.json",
            json5.loads,
            "// mine\n{\n  mcp: {servers: {a: {},},}, /* } */\n}\n",
        ),
    ],
)
def test_every_other_byte_of_a_config_file_stays(
    home, vault, entry_files, runtime, name, parse, text
):
    file = write(home / name, text)

    call("adapters", "install", runtime, *EVERYTHING)

    installed = file.read_bytes().decode()
    assert AKM in json.dumps(parse(installed))
    remaining = iter(installed)
    assert all(character in remaining for character in text)
    call("adapters", "uninstall", runtime)
    assert file.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("runtime", "name", "parse", "dump"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            json.loads,
            lambda d: json.dumps(d, indent=4, sort_keys=True),
        ),
        ("hermes", ".hermes/config.yaml", yaml.safe_load, yaml.safe_dump),
    ],
)
def test_uninstall_finds_its_keys_after_the_runtime_rewrote_the_file(
    home, vault, entry_files, runtime, name, parse, dump
):
    call("adapters", "install", runtime, *EVERYTHING)
    data = parse((home / name).read_text())
    data["hooks"]["Stop"] = [{"command": "mine"}]
    write(home / name, dump(data))

    call("adapters", "uninstall", runtime)

    assert parse((home / name).read_text()) == {"hooks": {"Stop": [{"command": "mine"}]}}


def test_a_rule_that_the_user_had_already_stays_theirs(home, vault):
    text = json.dumps({"permissions": {"allow": [f"Bash({AKM} agent *)"]}})
    file = write(home / ".claude/settings.json", text)
    call("adapters", "install", "--allow")
    call("adapters", "uninstall")
    assert file.read_text() == text


@pytest.mark.parametrize("text", ['{"a": 1,}', "[1]", '{"permissions": "all"}'])
def test_a_config_file_that_cannot_take_the_key_is_left_and_the_rest_goes_on(home, vault, text):
    file = write(home / ".claude/settings.json", text)

    reply = call("adapters", "install", "claude-code", "codex", "--allow")

    skipped = [f for f in reply["findings"] if f["code"] == "setting-skipped"]
    assert f'permissions.allow: "Bash({AKM} agent *)"' in skipped[0]["message"]
    assert file.read_text() == text
    assert [(r["installed"], r["can_write"]) for r in reply["runtimes"]] == [
        (True, "no"),
        (True, "yes"),
    ]
