"""Written by akm. It adds the vault's lesson to the result of a command that has failed."""

import json
import os
import subprocess
from typing import Any

FAILURE_HOOK: list[str] = []
SECONDS = 12


def register(context: Any) -> None:
    context.register_hook("transform_tool_result", with_lesson)


def with_lesson(tool_name: str, args: Any, result: Any, session_id: str, **_: Any) -> str | None:
    """Returns the result with a lesson in it. None leaves it as it is, also when akm is gone."""
    if tool_name != "terminal":
        return None
    try:
        outcome = json.loads(result)
        if not outcome.get("exit_code"):
            return None
        event = {
            "session_id": session_id,
            "cwd": os.getcwd(),
            "tool_input": args,
            "error": outcome.get("output") or outcome.get("error"),
        }
        content = json.dumps(event).encode()
        ran = subprocess.run(FAILURE_HOOK, input=content, capture_output=True, timeout=SECONDS)
        outcome["akm"] = json.loads(ran.stdout)["context"]
    except (OSError, ValueError, KeyError, subprocess.TimeoutExpired):
        return None
    return json.dumps(outcome, ensure_ascii=False)
