"""What the real runtimes send to their model: their own canaries, how to work, and nothing else."""

import json
import re
import shutil
from uuid import uuid4

import pytest

from tests.real.conftest import ClaudeCode, Hermes, OpenClaw
from tests.support.files import write
from tests.support.model import text_of
from tests.support.terminal import AKM, call

pytestmark = pytest.mark.runtimes


def canaries(model):
    return set(re.findall(r"canary([a-z]+)x", text_of(model.requests)))


def test_each_instance_sends_its_own_canaries_and_the_users_preferences(
    home, vault, model, monkeypatch
):
    if shutil.which("openclaw") is None:
        pytest.skip("openclaw is not on PATH; run `make test-runtimes`")
    claude, hermes, claw = (driver(home, model) for driver in (ClaudeCode, Hermes, OpenClaw))
    claude.work.mkdir()
    for driver in (claude, hermes, claw):
        for name, value in driver.set_up().items():
            monkeypatch.setenv(name, value)
        write(driver.entry, "# Mine\n")
    for name in ("home", "office"):
        profile = home / ".hermes/profiles" / name
        write(profile / "SOUL.md", "You are an assistant.\n")
        write(profile / "memories/USER.md", f"The user keeps canary{name}x in a cage.")
        shutil.copy(home / ".hermes/config.yaml", profile)
    config = json.loads((home / ".openclaw/openclaw.json").read_text())
    config["agents"]["entries"] = {
        "main": {"default": True},
        "family": {"workspace": str(home / "family")},
    }
    write(home / ".openclaw/openclaw.json", json.dumps(config, indent=2))
    write(home / "family/AGENTS.md", "# Mine\n")
    write(home / ".openclaw/workspace/MEMORY.md", "- The user always feeds canaryclawx first.\n")
    call("setup", "--yes", "--no-schedule")
    call("adapters", "install", "openclaw:family", "--shared")
    call("route", "--as", "preference", "Sign reports with canaryworkx.")
    call("route", "--as", "preference", "--audience", "open", "Greet people with canaryopenx.")

    def heard(driver, *options, saving=None):
        """The model searches, and may save, from outside its own folder and with no flag."""
        commands = [f"cd / && '{AKM}' agent list --json", f"cd / && '{AKM}' agent brief"]
        if saving:
            commands.append(
                f"cd / && '{AKM}' agent route --as user 'The user owns canary{saving}x.'"
            )
        if driver is claude:  # it may run only the command that akm allowed
            commands = [
                command.removeprefix("cd / && ").replace(f"'{AKM}'", AKM) for command in commands
            ]
        model.play(*map(driver.shell, commands))
        driver.start(*options)
        return canaries(model)

    def as_agent(name, key):
        claw.arguments = lambda prompt: [
            "agent",
            "--local",
            "--agent",
            name,
            "--session-key",
            key,
            "-m",
            prompt,
        ]
        return claw

    for_all = {"work", "open"}
    assert heard(hermes, "--accept-hooks", "-p", "home", saving="cat") == {*for_all, "home", "cat"}
    assert heard(as_agent("family", uuid4().hex), saving="chat") == {"open", "chat"}
    assert heard(claude, saving="code") == {*for_all, "code"}
    assert heard(hermes, "--accept-hooks", "-p", "office") == {*for_all, "office"}
    assert heard(as_agent("main", uuid4().hex)) == {*for_all, "claw"}
    assert heard(as_agent("main", "agent:main:telegram:group:9")) == {"open"}
    saved = {note["audience"] for note in call("list")["notes"] if "owns" in note["description"]}
    assert saved == {"hermes:home", "openclaw:family/group", "claude-code"}
