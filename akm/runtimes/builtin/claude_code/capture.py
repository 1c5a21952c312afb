"""Pointing Claude Code at the recorder."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.runtimes.capture import Capture
from akm.runtimes.headless import Launch

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeCapture(Capture):
    runtime: "ClaudeCode"

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """Given as settings too, because an `env` in the user's settings outranks the environment."""
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_AUTH_TOKEN": ""}
        env |= {f"CLAUDE_CODE_USE_{cloud}": "" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_OAUTH_TOKEN": ""}
        settings = json.dumps({"env": env, "apiKeyHelper": ""})
        argv = [
            self.runtime.definition.command,
            "-p",
            "ping",
            "--no-session-persistence",
            "--settings",
            settings,
        ]
        return Launch(argv, cwd, {**env})
