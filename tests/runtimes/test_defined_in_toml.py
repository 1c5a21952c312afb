"""A runtime that the user defines in TOML alone. Its formats are like no built-in runtime's."""

import json
import shlex
import subprocess
import sys
import tomllib

import pytest
import yaml

from akm.runtimes.asking import ask
from akm.runtimes.registry import askable
from tests.support.files import tree, write
from tests.support.terminal import akm, call, codes, error_of, findings

TOY = """\
title = "Toy"
home = "~/.toy"
entry = "RULES.md"
config = "config.json"

[hooks]
refusal = { allow = false, why = "{reason}" }
off_switch = { keys = ["quiet"], value = true }
start = { keys = ["on", "open"], add = { command = "{command}" } }
prompt = { keys = ["on", "message"], add = { command = "{command}" } }
tool = { keys = ["on", "call"], add = { command = "{command}" } }

[events]
prompt = "message.text"
session = "chat"
cwd = "folders.0"
tool_input = "call.arguments"
reply = "say.text"

[mcp.server]
keys = ["servers", "akm"]
set = { command = "{program}", args = "{arguments}" }
"""
USERS_CONFIG = '{\n  "model": "small",\n  "on": {"open": [{"command": "cat"}]}\n}\n'
RULE = "Never force-push: others build on the history."


@pytest.fixture
def definition(home):
    return write(home / ".config/akm/runtimes/toy.toml", TOY)


@pytest.fixture
def config(home, vault, definition):
    write(home / ".toy/RULES.md", "# Mine\n")
    return write(home / ".toy/config.json", USERS_CONFIG)


def install():
    return call("adapters", "install", "toy", "--hook", "--mcp", "--yes")


def fire(config, event, **data):
    """Runs the last hook for an event as the toy would, and returns what it prints."""
    command = json.loads(config.read_text())["on"][event][-1]["command"]
    given = json.dumps({"chat": "c1", "folders": [str(config.parent)], **data})
    ran = subprocess.run(command, shell=True, input=given, text=True, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def add_guard():
    saved = call("route", "--as", "preference", RULE)
    note = f"{saved['path']}#^{saved['item']}"
    return call("guard", "add", note, "--command", "git push *--force*", "--block", "--yes")


def test_uninstall_takes_out_all_that_install_put_in(home, config):
    before = tree(home / ".toy")

    install()
    add_guard()
    installed = json.loads(config.read_text())
    call("adapters", "uninstall", "toy", "--yes")

    assert [len(installed["on"][event]) for event in ("open", "message", "call")] == [2, 1, 1]
    assert list(installed["servers"]) == ["akm"]
    assert tree(home / ".toy") == before


def test_the_hooks_read_its_events_and_reply_in_its_format(config):
    call("route", "--as", "preference", "Answer in metric units.")
    call("route", "--as", "knowledge", "Herons wade in shallow water.", "--when", "herons, wading")
    install()

    started = json.loads(fire(config, "open"))
    recalled = json.loads(fire(config, "message", message={"text": "Where are herons wading?"}))
    again = fire(config, "message", message={"text": "Where are herons wading?"})

    assert "metric units" in started["say"]["text"]
    assert "shallow water" in recalled["say"]["text"]
    assert "shallow water" not in again  # the session was known by its id


def test_a_guard_refuses_in_its_format(config):
    install()
    add_guard()

    refused = json.loads(fire(config, "call", call={"arguments": {"command": "git push --force"}}))

    assert refused.keys() == {"allow", "why"}
    assert refused["allow"] is False
    assert RULE in refused["why"]
    assert fire(config, "call", call={"arguments": {"command": "git push"}}) == ""


def test_a_reply_can_be_plain_text(config, definition):
    definition.write_text(TOY.replace('reply = "say.text"', 'reply = ""'))
    install()
    assert fire(config, "open").startswith("akm vault:")


@pytest.mark.slow
def test_the_registered_server_answers(config):
    install()
    server = json.loads(config.read_text())["servers"]["akm"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "toy", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    with subprocess.Popen([server["command"], *server["args"]], text=True, **pipes) as child:
        print(json.dumps(request), file=child.stdin, flush=True)
        reply = json.loads(child.stdout.readline())

    assert server["args"][:3] == ["mcp", "--runtime", "toy"]
    assert reply["result"]["serverInfo"]["name"] == "akm"


def test_audit_reports_a_hook_that_is_removed_or_switched_off(config):
    install()
    installed = json.loads(config.read_text())
    assert "hook-inactive" not in codes("audit")

    config.write_text(json.dumps(installed | {"quiet": True}))
    messages = [each["message"] for each in findings("audit") if each["code"] == "hook-inactive"]
    assert len(messages) == 1
    assert "quiet is set" in messages[0]

    config.write_text(json.dumps(installed | {"on": {}}))
    assert "hook-inactive" in codes("audit")
    install()
    assert "hook-inactive" not in codes("audit")


def test_audit_mends_settings_that_name_a_program_which_is_gone(config):
    install()
    program = json.loads(config.read_text())["servers"]["akm"]["command"]
    call("adapters", "uninstall", "toy", "--yes")
    call("adapters", "install", "toy", "--yes")
    server = {"command": "/gone/bin/akm", "args": ["mcp"]}
    hooks = {"open": [{"command": "/gone/bin/akm hook start --runtime toy"}]}
    config.write_text(json.dumps({"on": hooks, "servers": {"akm": server}}))

    findings("audit", "--fix", "--yes")

    assert "/gone" not in config.read_text()
    assert json.loads(config.read_text())["servers"]["akm"]["command"] == program


def test_a_missing_hook_is_made_up_for_or_reported(home, config, definition):
    lines = [line for line in TOY.splitlines() if not line.startswith(("prompt = {", "tool = {"))]
    definition.write_text("\n".join(lines))
    install()

    assert "agent recall" in (home / ".toy/RULES.md").read_text()
    assert "no guard acts there" in json.dumps(add_guard())


@pytest.mark.parametrize(("name", "parse"), [("c.toml", tomllib.loads), ("c.yml", yaml.safe_load)])
def test_a_config_is_edited_in_the_syntax_that_its_name_shows(home, vault, definition, name, parse):
    definition.write_text(TOY.replace("config.json", name).replace('"on"', '"when"'))
    config = write(home / ".toy" / name, "# Mine\n")

    install()
    installed = parse(config.read_text())
    call("adapters", "uninstall", "toy", "--yes")

    assert " hook start " in installed["when"]["open"][0]["command"]
    assert installed["servers"]["akm"]["args"][0] == "mcp"
    assert config.read_text() == "# Mine\n"


@pytest.mark.slow
def test_a_blind_test_gets_its_own_hooks_and_none_that_lead_to_the_vault(home, config, definition):
    script = write(
        home / "toy.sh", f'cat "$HOME/.toy/config.json" >> {home}/seen; echo >> {home}/seen'
    )
    definition.write_text(f'headless = ["sh", "{script}", "{{prompt}}"]\n{TOY}')
    install()
    before = tree(home / ".toy")

    call("blind-test", "run", "toy", "--suite", "full", status=1)

    seen = json.loads((home / "seen").read_text().splitlines()[0])
    [hook] = seen["on"]["open"]
    assert "blind-tests" in shlex.split(hook["command"])[-1]
    assert (seen["model"], seen["servers"]) == ("small", {})
    assert tree(home / ".toy") == before


def test_it_can_be_asked(home, vault, definition):
    script = write(
        home / "toy.py", f"import sys; open('{home}/asked', 'w').write(sys.stdin.read())"
    )
    asking = f'[calls.asking]\nprogram = "{sys.executable}"\narguments = ["{script}"]\n'
    definition.write_text(TOY + asking)

    ask(askable("toy"), "Is {home} a placeholder?")

    assert (home / "asked").read_text() == "Is {home} a placeholder?"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('config = "config.json"', "", "there is no `config`"),
        (
            '"open"], add = { command = "{command}"',
            '"open"], add = { command = "{comand}"',
            "hooks.start does not start akm",
        ),
        ('keys = ["servers", "akm"]', "", "mcp.server needs `keys`"),
        ("tool = {", "tools = {", "'tools' was unexpected"),
        (
            'args = "{arguments}"',
            'args = "{argv}"',
            "mcp.server has {argv}, which akm does not know",
        ),
        ('args = "{arguments}"', "since = 2026-01-01", "mcp.server.set.since"),
        ("[events]", '[chats]\nkey_variable = "K"\ngroup_key = "("\n[events]', "chats.group_key"),
    ],
)
def test_a_fault_in_the_definition_is_named(config, definition, old, new, message):
    definition.write_text(TOY.replace(old, new))

    error = error_of("adapters", "install", "toy", "--hook", "--mcp", "--yes")

    assert error["code"] == "runtime-invalid"
    assert message in error["message"]
    assert config.read_text() == USERS_CONFIG


def test_a_broken_definition_stops_akm_only_if_its_runtime_is_connected(config, definition):
    write(definition.with_name("other.toml"), "{")
    saved = akm("agent", "route", "--as", "preference", "Use tabs.")
    assert saved.status == 0
    assert "other.toml" in saved.err

    install()
    definition.write_text("{")
    assert error_of("agent", "recall", "tabs")["code"] == "runtime-invalid"


def test_uninstall_needs_no_definition(home, config, definition):
    install()
    definition.unlink()
    call("adapters", "uninstall", "--all", "--yes")
    assert config.read_text() == USERS_CONFIG
    assert (home / ".toy/RULES.md").read_text() == "# Mine\n"
