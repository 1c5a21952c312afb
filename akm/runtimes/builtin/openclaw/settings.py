"""OpenClaw's config. By default it runs any command, and so needs no permission."""

from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_dict, dig
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw


class OpenClawSettings(RuntimeSettings):
    runtime: "OpenClaw"

    needs_permission = False

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        server = {"command": command[0], "args": command[1:]}
        return [Setting(str(self.runtime.config_file), "json5", ["mcp", "servers", "akm"], server)]

    def shares_mcp_server(self, files: Files) -> bool:
        return len(self.runtime.agents(files)) > 1

    def serves_chats(self, files: Files) -> bool:
        channels = as_dict(self.runtime.config(files).get("channels")).values()
        return any(channel and dig(channel, "enabled") is not False for channel in channels)
