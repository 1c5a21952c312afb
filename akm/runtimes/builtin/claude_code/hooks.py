"""Claude Code's hooks, in its settings."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting
from akm.runtimes.hooks import GroupedHooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeHooks(GroupedHooks):
    runtime: "ClaudeCode"

    @property
    def file(self) -> Path:
        return self.runtime.settings_file

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        if self.runtime.config(None, files).get("disableAllHooks"):
            return f"disableAllHooks is set in {self.runtime.settings_file}; remove it"
        return None
