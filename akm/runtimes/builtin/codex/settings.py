"""Codex's rules, sandbox and MCP servers."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.config import tilde
from akm.runtimes.configs import Setting, dig
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.codex import Codex


class CodexSettings(RuntimeSettings):
    runtime: "Codex"

    needs_permission = True

    def shell_line(self, command: list[str]) -> str:
        return (
            powershell_line(command) if sys.platform == "win32" else shlex.join(_matchable(command))
        )

    def permission_to_run(self, command: list[str]) -> list[Setting]:
        # The rule runs the command outside the sandbox, so it must never cover more than this.
        pattern = json.dumps(_matchable(command), ensure_ascii=False)
        rule = f'# Written by akm.\nprefix_rule(pattern={pattern}, decision="allow")\n'
        name = "akm.rules" if len(Path(command[0]).parts) > 1 else "akm-projects.rules"
        return [Setting(str(self.runtime.home / "rules" / name), "text", [], rule)]

    def permission_to_edit(self, root: Path, files: Files) -> list[Setting]:
        """With `default_permissions` set, only that profile counts."""
        config, file = self.runtime.config(files), str(self.runtime.config_file)
        if not (profile := config.get("default_permissions")):
            keys = ["sandbox_workspace_write", "writable_roots"]
            return [Setting(file, "toml", keys, str(root), element=True)]
        if dig(config, "permissions", str(profile)) is None:
            return []
        return [Setting(file, "toml", ["permissions", profile, "filesystem", str(root)], "write")]

    def advice(self, root: Path, files: Files) -> str | None:
        if self.permission_to_edit(root, files):
            return None
        return (
            f"default_permissions in {tilde(self.runtime.config_file)} names a built-in profile, so Codex can "
            f"run akm, but not edit the notes itself. To allow that, extend the profile with {root}."
        )

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        approval = {"default_tools_approval_mode": "approve"} if allowed else {}
        server = {"command": command[0], "args": command[1:], **approval}
        return [Setting(str(self.runtime.config_file), "toml", ["mcp_servers", "akm"], server)]


def powershell_line(command: list[str]) -> str:
    """PowerShell takes a quoted first word for a string, unless `&` stands before it."""
    words = [w if shlex.quote(w) == w else "'" + w.replace("'", "''") + "'" for w in command]
    return " ".join(words if words[0] == command[0] else ["&", *words])


def _matchable(command: list[str]) -> list[str]:
    """No rule matches a first word in quotes, which a path with a space or Hangul needs."""
    is_plain = shlex.quote(command[0]) == command[0] or sys.platform == "win32"
    return command if is_plain else ["/usr/bin/env", *command]
