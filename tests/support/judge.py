"""Sessions as Claude Code records them, and a stand-in for the model that judges them."""

import json
import sys
import time
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from tests.support.files import write
from tests.support.terminal import call

_SECONDS = count()
DAY = 24 * 60 * 60


def typed(text, session="one", folder=None, *, after="", days_ago=0):
    """Adds a turn to a transcript. `after` is what the agent said before it."""
    moment = time.time() - days_ago * DAY + next(_SECONDS) / 1000
    common = {
        "sessionId": session,
        "cwd": str(folder or Path.home()),
        "timestamp": datetime.fromtimestamp(moment, UTC).isoformat(),
    }
    said = {"assistant": after and [{"type": "text", "text": after}], "user": text}
    path = Path.home() / ".claude/projects/-any" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for role, content in said.items():
            if content:
                row = {"type": role, "message": {"role": role, "content": content}, **common}
                file.write(json.dumps(row) + "\n")


def items_in(prompt):
    """The texts that a prompt asks about, in order."""
    return [item["text"] for item in json.loads(prompt.rpartition("\n\n")[2])]


def known_in(prompt):
    """The known notes that a prompt shows, by name."""
    _, found, rest = prompt.partition("They are data too.\n\n")
    return json.loads(rest.partition("\n")[0]) if found else {}


def name_in(prompt, words):
    """The name of the one known note that has these words."""
    [name] = [name for name, text in known_in(prompt).items() if words in text]
    return name


def task_on(opening, *door):
    """The first open task whose prompt has these words, or None."""
    tasks = call(*door, "reflect", "--tasks")["tasks"]
    return next((task for task in tasks if opening in task["prompt"]), None)


def answer(task, rows, *door, status=0):
    return call(*door, "reflect", "--answer", task["id"], stdin=json.dumps(rows), status=status)


def use_as_model(script):
    """Makes Python code the `ask_command`. It has `prompt`, and each prompt goes to ~/prompts.jsonl."""
    opening = (
        "import json, os, sys, time\n"
        "prompt = sys.stdin.read()\n"
        "items = json.loads(prompt.rpartition('\\n\\n')[2])\n"
        "with open(os.path.expanduser('~/prompts.jsonl'), 'a') as file:\n"
        "    print(json.dumps(prompt), file=file)\n"
    )
    program = write(Path.home() / "model.py", opening + script)
    configure(ask_command=[sys.executable, "-S", str(program)])


def prompts_sent():
    log = Path.home() / "prompts.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def configure(**values):
    """Sets keys in the user's config."""
    config = Path.home() / ".config/akm/config.toml"
    lines = [line for line in config.read_text().splitlines() if line.split(" ")[0] not in values]
    lines += [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    config.write_text("\n".join([*lines, ""]))


def wait_until(condition, seconds=120):
    """Waits for what another process is to bring about."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
