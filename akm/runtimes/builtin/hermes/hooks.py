"""Hermes's hooks. It runs one only once the user has accepted its command."""

import shlex
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, dig, read_config
from akm.runtimes.hooks import Hooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesHooks(Hooks):
    runtime: "Hermes"

    def settings(self, start: list[str], prompt: list[str]) -> list[Setting]:
        """`on_session_start` drops its output, so the first prompt gets the brief."""
        value = {"command": shlex.join(prompt)}
        return [
            Setting(str(self.runtime.config_file), "yaml", ["hooks", "pre_llm_call"], value, True)
        ]

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        allowed = read_config(files, self.runtime.home / "shell-hooks-allowlist.json", "json")
        commands = [dig(approval, "command") for approval in as_list(allowed.get("approvals"))]
        accepted = all(setting.value["command"] in commands for setting in settings)
        if accepted or self.runtime.config(files).get("hooks_auto_accept"):
            return None
        return "Hermes skips a hook until you accept it; start Hermes once with --accept-hooks"
