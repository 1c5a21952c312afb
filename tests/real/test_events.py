"""What the model is sent after a failed command, in a subagent and after compaction."""

import json

import pytest

from tests.real.conftest import ACCEPT_HOOKS, DRIVERS
from tests.support.files import write
from tests.support.model import has_tools, text_of
from tests.support.terminal import call

pytestmark = pytest.mark.runtimes

RULE = "Count the egrets twice."
ERROR = "heronctl: rookery manifest checksum mismatch"
REMEDY = "Rebuild it with the thaw flag."
TASK = "Survey the northern marsh."

SPAWN = {
    "claude-code": [
        ("Agent", {"description": "Survey", "prompt": TASK, "run_in_background": False})
    ],
    "codex": [
        ("collaboration.spawn_agent", {"task_name": "a", "message": TASK, "fork_turns": "none"}),
        ("collaboration.wait_agent", {}),
    ],
    "hermes": [("delegate_task", {"goal": TASK})],
    "gemini": [("invoke_agent", {"agent_name": "generalist", "prompt": TASK})],
}


def connect(cli):
    """Installs the hooks, and returns the options with which the runtime runs them and the shell."""
    call("route", "--as", "preference", RULE)
    call("adapters", "install", cli.name, "--hook")
    allowed = {"claude-code": ["--allowedTools", "Bash"], "gemini": ["--yolo"]}
    return [*ACCEPT_HOOKS.get(cli.name, []), *allowed.get(cli.name, [])]


def sent(model):
    return [text_of(request) for request in model.requests if has_tools(request)]


@pytest.mark.parametrize("cli", DRIVERS, indirect=True)
def test_the_lesson_comes_after_the_command_that_failed(cli, model, vault):
    call("route", "--as", "technique", f"A deploy fails with `{ERROR}`. {REMEDY}")
    options = connect(cli)
    write(cli.work / "log", ERROR)
    show = f"cat '{cli.work}/log'"
    model.play(cli.shell(show), cli.shell(f"{show}; exit 3"))

    cli.start(*options)

    *_, after_success, after_failure = sent(model)
    assert ERROR in after_success
    assert (after_success.count(REMEDY), after_failure.count(REMEDY)) == (0, 1)


@pytest.mark.parametrize("cli", SPAWN, indirect=True)
def test_a_subagent_gets_the_rules_and_no_handoff(cli, model, vault):
    call("route", "--as", "handoff", "The bittern census is half done.")
    options = connect(cli)
    steps = list(SPAWN[cli.name])

    def script(request):
        if steps and has_tools(request) and "Delegate it" in text_of(request):
            return steps.pop(0)
        return "done"

    model.script = script
    cli.start(*options, prompt="Delegate it")

    subagents = next(text for text in sent(model) if "Delegate it" not in text)
    assert "bittern" in model.prompt
    assert (TASK in subagents, subagents.count(RULE), "bittern" in subagents) == (True, 1, False)
