"""Claude Code's permission rules and MCP servers."""

import re
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, dig
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeSettings(RuntimeSettings):
    runtime: "ClaudeCode"

    needs_permission = True

    def permission_to_run(self, command: list[str]) -> list[Setting]:
        return [self._allow(f"Bash({self.shell_line(command)} *)")]

    def permission_to_edit(self, root: Path, files: Files) -> list[Setting]:
        vault = rule_path(root)
        return [self._allow(f"Read({vault}/**)"), self._allow(f"Edit({vault}/**/*.md)")]

    def can_run(self, command: list[str], files: Files) -> bool | None:
        denied = as_list(dig(self.runtime.config(None, files), "permissions", "deny"))
        return not any(rule in ("Bash", "Bash(*)") for rule in denied) and super().can_run(
            command, files
        )

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        server = {"type": "stdio", "command": command[0], "args": command[1:]}
        return [Setting(str(self.runtime.state_file), "json", ["mcpServers", "akm"], server)]

    def permission_for_mcp(self) -> list[Setting]:
        return [self._allow("mcp__akm")]

    def _allow(self, rule: str) -> Setting:
        return Setting(
            str(self.runtime.settings_file), "json", ["permissions", "allow"], rule, True
        )


def rule_path(folder: PurePath) -> str:
    """An absolute path needs two slashes, is a gitignore pattern, and spells `C:` as `c`."""
    path = re.sub(r"^([A-Za-z]):", lambda drive: drive[1].lower(), folder.as_posix())
    return "//" + re.sub(r"([*?\[\]])", r"\\\1", path.lstrip("/"))
