"""Calling akm as the sessions of the runtimes do."""

import json
import os
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from akm.calling.caller import Caller
from akm.calling.identity import Identity
from akm.errors import AkmError
from akm.mcp.tools import all_tools
from akm.parameters import Callers
from tests.support.files import write
from tests.support.terminal import akm, git


def marks_of(instance):
    """The variables that an instance's shell has."""
    runtime, _, name = instance.partition(":")
    home = Path.home() / ".hermes" / (f"profiles/{name}" if name else "")
    return {
        "claude-code": {"CLAUDECODE": "1"},
        "codex": {"CODEX_THREAD_ID": "1"},
        "hermes": {"HERMES_SESSION_ID": "1", "HERMES_HOME": str(home)},
        "openclaw": {"OPENCLAW_SHELL": "exec", "AKM_INSTANCE": f"openclaw:{name or 'main'}"},
    }[runtime]


@contextmanager
def session(instance, folder=None, **variables):
    with patch.dict(os.environ, marks_of(instance) | variables), chdir(folder or Path.home()):
        yield


def hook(event, instance, *options, **data):
    """All that the hook prints, with its escapes undone."""
    said = {"session_id": os.urandom(4).hex(), "cwd": str(Path.cwd()), **data}
    said["extra"] = {"user_message": data.get("prompt", ""), "is_first_turn": event == "start"}
    options = ("--runtime", instance, "--vault", Path.home() / "akm", *options)
    out = akm("hook", event, *options, stdin=json.dumps(said)).out
    return json.dumps(json.loads(out or "{}"), ensure_ascii=False)


def tool(name, instance, **arguments):
    """The reply of an MCP tool, as text."""
    caller = Caller(Identity(Callers.MCP, served=instance))
    try:
        return json.dumps(all_tools()[name].call(caller, arguments), ensure_ascii=False)
    except AkmError as error:
        return error.message


def add_instances(home):
    """Claude Code, the Hermes profiles `home` and `office`, and the OpenClaw agents `main` and `family`."""
    write(home / ".claude/CLAUDE.md", "# Mine\n")
    for folder in (".hermes", ".hermes/profiles/home", ".hermes/profiles/office"):
        write(home / folder / "SOUL.md", "You are an assistant.\n")
    agents = {name: {"workspace": str(home / f"claw-{name}")} for name in ("main", "family")}
    write(home / ".openclaw/openclaw.json", json.dumps({"agents": {"entries": agents}}))
    for name in agents:
        write(home / f"claw-{name}/AGENTS.md", "# Mine\n")


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
