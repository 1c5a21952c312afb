"""Claude Code with its tools, hooks, memory and attachments turned off."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK
from akm.process import Ran
from akm.runtimes.asking import Asking
from akm.runtimes.builtin.claude_code.headless import (
    login_settings,
    provider_variables,
    quiet_command,
)
from akm.runtimes.headless import Answer, Launch

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeAsking(Asking):
    runtime: "ClaudeCode"

    prompt_bytes = 400_000  # it reads the prompt on stdin

    def launch(self, folder: Path, prompt: str) -> Launch:
        settings = {
            **login_settings(self.runtime, DISK),
            "disableAllHooks": True,
            "autoMemoryEnabled": False,
        }
        options = [
            "--setting-sources",
            "",
            "--settings",
            json.dumps(settings),
            "--disable-slash-commands",
        ]
        off = {f"CLAUDE_CODE_DISABLE_{what}": "1" for what in ("CLAUDE_MDS", "ATTACHMENTS")}
        env = provider_variables(self.runtime) | off
        return Launch([*quiet_command(self.runtime), *options, "--tools", ""], folder, env, prompt)

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        return self.runtime.headless.answer(ran, launch)
