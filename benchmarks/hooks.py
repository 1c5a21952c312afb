"""The tool hook beside an empty Python, and the memory that a scan of large transcripts takes."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from akm.store import records
from benchmarks.make_vault import build
from benchmarks.scratch import rows, scratch_home, write
from benchmarks.speed import AKM, beside, once

_CALLS = {
    "a call that meets no guard": "cd app && FOO=1 npm test -- --watch=false | tail -20",
    "a near miss, which is parsed": "echo 'tool7 deploy --force'",
    "a call that is blocked": "cd app && tool7 deploy --force",
}


def report() -> None:
    for size in (100, 10_000):
        with scratch_home() as home:
            _tool_hook(home / "vault", size)
    with scratch_home() as home:
        _scan(home)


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
        cost, base = beside(lambda: hook, [sys.executable, "-c", "pass"], 31, event)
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
