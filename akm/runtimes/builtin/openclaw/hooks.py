"""OpenClaw has no hooks that run a command, so akm gives it a plugin that does."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, dig
from akm.runtimes.hooks import Commands, Hooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw

_ENABLED = {"enabled": True, "hooks": {"allowConversationAccess": True}}


class OpenClawHooks(Hooks):
    runtime: "OpenClaw"

    refusal = "block"

    @property
    def _id(self) -> str:
        """Each agent has its own, because one may be `--shared` and another not."""
        return f"akm-{self.runtime.instance}" if self.runtime.instance else "akm"

    def settings(self, commands: Commands) -> list[Setting]:
        folder, config = self.runtime.home / "extensions" / self._id, str(self.runtime.config_file)
        agent = self.runtime.instance or self.runtime.definition.default_instance
        texts = _plugin_files(self._id, agent, commands)
        return [
            *(Setting(str(folder / name), "text", [], text) for name, text in texts.items()),
            Setting(config, "json5", ["plugins", "entries", self._id], _ENABLED),
        ]

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        plugins = self.runtime.config(files).get("plugins")
        allowed = as_list(dig(plugins, "allow"))
        if dig(plugins, "enabled") is False or (allowed and self._id not in allowed):
            return f'the plugins in {self.runtime.config_file} leave akm\'s out; allow "{self._id}" there'
        return None


def _plugin_files(name: str, agent: str, commands: Commands) -> dict[str, str]:
    values = json.dumps({"id": name, "agent": agent, **commands._asdict()}, ensure_ascii=False)
    manifest = {
        "id": name,
        "name": "akm",
        "activation": {"onStartup": True},
        "configSchema": {"type": "object"},
    }
    package = {
        "name": name,
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    }
    return {
        "index.js": Path(__file__)
        .with_name("plugin.js")
        .read_text("utf-8")
        .replace("SETTINGS", values),
        "openclaw.plugin.json": json.dumps(manifest) + "\n",
        "package.json": json.dumps(package) + "\n",
    }
