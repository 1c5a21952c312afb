"""Gemini CLI's policies and MCP servers."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.runtimes.configs import Setting
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini


class GeminiSettings(RuntimeSettings):
    runtime: "Gemini"

    needs_permission = True

    def permission_to_run(self, command: list[str]) -> list[Setting]:
        name = "akm" if len(Path(command[0]).parts) > 1 else "akm-projects"
        return [
            self._policy(name, toolName="run_shell_command", commandPrefix=self.shell_line(command))
        ]

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        server = {"command": command[0], "args": command[1:]}
        return [Setting(str(self.runtime.settings_file), "json5", ["mcpServers", "akm"], server)]

    def permission_for_mcp(self) -> list[Setting]:
        return [self._policy("akm-mcp", toolName="*", mcpName="akm")]

    def _policy(self, name: str, **match: str) -> Setting:
        lines = "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in match.items()
        )
        rule = f'# Written by akm.\n[[rule]]\n{lines}decision = "allow"\npriority = 100\n'
        return Setting(str(self.runtime.home / "policies" / f"{name}.toml"), "text", [], rule)
