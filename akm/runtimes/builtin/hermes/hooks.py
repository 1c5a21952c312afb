"""Hermes's hooks. It runs one only once the user has accepted its command."""

import json
import shlex
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, dig, read_config
from akm.runtimes.hooks import Hooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesHooks(Hooks):
    runtime: "Hermes"

    def at_start(self, command: list[str]) -> list[Setting]:
        """`on_session_start` drops its output, and `pre_llm_call` fires on every turn."""
        value = {"command": shlex.join(self.naming_runtime(command))}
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

    def reply(self, event: dict[str, Any], text: str) -> str:
        """In ASCII, because Hermes decodes it by the locale."""
        first = dig(event, "extra", "is_first_turn") is not False
        return json.dumps({"context": text} if first else {})
