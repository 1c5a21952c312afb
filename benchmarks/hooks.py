"""The hooks beside an empty Python, and the memory that a scan of large transcripts takes.

Run it where akm is installed from a wheel. An editable install's `.pth` files slow the yardstick.
"""

import json
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from akm.store import records
from benchmarks.make_vault import build
from benchmarks.scratch import rows, scratch_home, write
from benchmarks.speed import AKM, PROMPT, beside, once, set_up

_EMPTY_PYTHON = [sys.executable, "-c", "pass"]
_RUNS = 21
_SECONDS_TO_SETTLE = 0.1  # a file that was written just now counts as still changing
# The most times an empty Python that each hook may take, by the number of notes.
_TARGETS = {
    200: {"prompt": 3, "start": 5, "result": 2.5},
    10_000: {"prompt": 6, "start": 10, "result": 2.5},
}
_CALLS = {
    "a call that meets no guard": "cd app && FOO=1 npm test -- --watch=false | tail -20",
    "a near miss, which is parsed": "echo 'tool7 deploy --force'",
    "a call that is blocked": "cd app && tool7 deploy --force",
}


def report() -> None:
    for size in _TARGETS:
        with scratch_home() as home:
            _session_hooks(home, size)
    for size in (100, 10_000):
        with scratch_home() as home:
            _tool_hook(home / "vault", size)
    with scratch_home() as home:
        _scan(home)


def _session_hooks(home: Path, size: int) -> None:
    """Measures the hooks of a session in a project's repository."""
    vault = home / "vault"
    shop = home / "shop"
    set_up(home, vault, size)
    once(["git", "init", shop])
    once([AKM, "project", "tie", "shop", shop])
    once([AKM, "recall", PROMPT])  # takes in the whole vault, which the hook does bit by bit
    note = next((vault / "20-knowledge/concepts").iterdir())
    row = '{"id":"call","exit_code":0}\n'
    event = {
        "session_id": "s",
        "cwd": str(shop),
        "prompt": PROMPT,
        "tool_use_id": "call",
        "transcript_path": str(write(home / "transcript.jsonl", row)),
    }

    def hook(name: str, *options: str) -> list[object]:
        return [AKM, "hook", name, "--runtime", "codex", "--vault", vault, *options]

    def after_an_edit() -> list[object]:
        write(note, note.read_text("utf-8") + "More.\n")
        time.sleep(_SECONDS_TO_SETTLE)
        return hook("start")

    def measure(label: str, prepare: Callable[[], list[object]], target: float) -> None:
        once(prepare(), event)
        cost, base = beside(prepare, _EMPTY_PYTHON, _RUNS, event)
        print(
            f"{size:,} notes, {label}: {cost.seconds * 1000:.0f} ms, "
            f"{cost.seconds / base.seconds:.1f}x an empty Python (at most {target})"
        )

    targets = _TARGETS[size]
    measure("start, nothing changed", lambda: hook("start"), targets["start"])
    measure("start, one note edited by hand", after_an_edit, targets["start"])
    measure("prompt", lambda: hook("prompt"), targets["prompt"])
    result = hook("result", "--transcript", "transcript_path")
    measure("after a call that did not fail", lambda: result, targets["result"])


def _tool_hook(vault: Path, size: int) -> None:
    build(vault, size, seed=1)
    once([AKM, "init", vault])
    guards = [
        {
            "id": str(n),
            "note": f"n{n}.md",
            "effect": "block",
            "project": "",
            "text": "A reason. " * 20,
        }
        | (
            {"kind": "command", "pattern": f"tool{n} *--force*"}
            if n % 2
            else {"kind": "path", "pattern": f"keys{n}/*.pem"}
        )
        for n in range(200)
    ]
    write(records.guards(vault).path, json.dumps({"guards": guards}))
    hook = [
        AKM,
        "hook",
        "tool",
        "--runtime",
        "codex",
        "--vault",
        vault,
        "--guards",
        records.guards(vault).path,
        "--reply",
        "permission",
    ]
    for label, command in _CALLS.items():
        event = {"session_id": "s", "cwd": "/work", "tool_input": {"command": command}}
        cost, base = beside(lambda: hook, _EMPTY_PYTHON, _RUNS, event)
        print(
            f"{size:,} notes, {label}: {cost.seconds * 1000:.0f} ms, "
            f"{cost.seconds / base.seconds:.1f}x an empty Python (at most 3)"
        )


def _scan(home: Path) -> None:
    """Sessions of 10 MB: mostly tools' output, with a typed turn in every 100 kB."""
    once([AKM, "init"])
    turns = [turn["text"] for turn in rows("prompts")]
    turns.append("From now on, run the formatter first.")
    output = [{"type": "tool_result", "content": "a line of a log\n" * 600}]
    for session in range(100):
        contents = (
            each
            for n in range(100)
            for each in (turns[(100 * session + n) % len(turns)], *[output] * 10)
        )
        head = {
            "type": "user",
            "sessionId": str(session),
            "timestamp": datetime.now(UTC).isoformat(),
        }
        lines = (
            json.dumps(head | {"message": {"content": content}}) + "\n" for content in contents
        )
        write(home / f".claude/projects/-shop/{session}.jsonl", "".join(lines))
    size = sum(path.stat().st_size for path in home.glob(".claude/projects/*/*"))
    for label in ("first", "second"):
        cost = once([AKM, "corrections", "scan", "claude-code"])
        print(
            f"{label} scan of {size / 1e9:.2f} GB: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB (at most 200)"
        )
