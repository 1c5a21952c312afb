"""Hermes's hooks. It runs one only once the user has accepted its command."""

import shlex
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, dig, read_config
from akm.runtimes.hooks import Commands, Hooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesHooks(Hooks):
    runtime: "Hermes"

    refusal = "block"

    def settings(self, commands: Commands) -> list[Setting]:
        """`on_session_start` drops its output, so the first prompt gets the brief."""
        events = {"pre_llm_call": commands.prompt, "pre_tool_call": commands.tool}
        return [
            Setting(
                str(self.runtime.config_file),
                "yaml",
                ["hooks", event],
                {"command": shlex.join(command)},
                True,
            )
            for event, command in events.items()
            if command
        ]

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        allowed = read_config(files, self.runtime.home / "shell-hooks-allowlist.json", "json")
        commands = [dig(approval, "command") for approval in as_list(allowed.get("approvals"))]
        accepted = all(setting.value["command"] in commands for setting in settings)
        if accepted or self.runtime.config(files).get("hooks_auto_accept"):
            return None
        return "Hermes skips a hook until you accept it; start Hermes once with --accept-hooks"
