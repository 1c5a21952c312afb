"""Codex's hooks. It runs one only while the user's trust matches its hash."""

import hashlib
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files
from akm.runtimes.builtin.codex.settings import powershell_line
from akm.runtimes.configs import Setting, as_dict, dig, read_config
from akm.runtimes.hooks import GroupedHooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.codex import Codex


class CodexHooks(GroupedHooks):
    runtime: "Codex"

    @property
    def file(self) -> Path:
        return self.runtime.home / "hooks.json"

    def handler(self, command: list[str]) -> dict[str, Any]:
        windows = {"commandWindows": powershell_line(command)} if sys.platform == "win32" else {}
        return super().handler(command) | windows

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        if dig(self.runtime.config(files), "features", "hooks") is False:
            return f"features.hooks is false in {self.runtime.config_file}; remove that"
        if all(self._is_trusted(setting, files) for setting in settings):
            return None
        return "Codex skips a hook that is new or changed; open Codex and approve it under /hooks"

    def _is_trusted(self, setting: Setting, files: Files) -> bool:
        data = read_config(files, self.file, "json")
        place = setting.place_in(data) or []
        numbers = [*(step for step in place if isinstance(step, int)), 0, 0]
        event = re.sub("(?<=.)(?=[A-Z])", "_", setting.keys[-1]).lower()
        key = f"{self.file}:{event}:{numbers[0]}:{numbers[1]}"
        state = as_dict(dig(self.runtime.config(files), "hooks", "state", key))
        if not place or not state.get("trusted_hash") or state.get("enabled") is False:
            return False
        group = dig(data, *place[:3])
        handler = dig(group, "hooks", numbers[1])
        is_measured = set(as_dict(handler)) == {
            "type",
            "command",
            "timeout",
        }  # other keys' hash is not
        return not is_measured or state["trusted_hash"] == trust_hash(
            event, group | {"hooks": [handler]}
        )


def trust_hash(event: str, group: dict[str, Any]) -> str:
    handlers = [handler | {"async": False} for handler in group["hooks"]]
    identity = group | {"event_name": event, "hooks": handlers}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
