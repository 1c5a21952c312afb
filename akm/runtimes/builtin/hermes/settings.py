"""Hermes's config. It has no sandbox, and so needs no permission."""

from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_dict, dig
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesSettings(RuntimeSettings):
    runtime: "Hermes"

    needs_permission = False

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        server = {"command": command[0], "args": command[1:]}
        return [Setting(str(self.runtime.config_file), "yaml", ["mcp_servers", "akm"], server)]

    def serves_chats(self, files: Files) -> bool:
        """Judged by the config and the gateway's own files; the logins in `.env` are not read."""
        platforms = as_dict(self.runtime.config(files).get("platforms")).values()
        ran = any(
            (self.runtime.home / n).exists()
            for n in ("gateway_state.json", "channel_directory.json")
        )
        return ran or any(dig(platform, "enabled") for platform in platforms)
