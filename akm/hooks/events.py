"""Reading a runtime's event, and answering in its format, by the `[events]` of its definition."""

import json
import tomllib
from typing import Any, NamedTuple

from akm import resources

_USUAL = {
    "prompt": "prompt",
    "session": "session_id",
    "cwd": "cwd",
    "resumed": "source",
    "reply": "hookSpecificOutput.additionalContext",
}


class Event(NamedTuple):
    """`keys` has the dotted place of each value in the runtime's JSON."""

    keys: dict[str, str]
    data: Any

    @classmethod
    def of(cls, runtime: str, content: bytes) -> "Event":
        file = resources.DATA / "adapters" / f"{runtime.partition(':')[0]}.toml"
        own = tomllib.loads(file.read_text(encoding="utf-8")).get("events", {})
        return cls(_USUAL | own, json.loads(content or "{}"))

    def get(self, name: str) -> Any:
        value = self.data if name in self.keys else None
        for key in self.keys.get(name, "").split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, name: str) -> str:
        """A prompt with an image in it comes as a list of parts."""
        value = self.get(name)
        parts = value if isinstance(value, list) else [{"text": value}]
        return " ".join(
            p["text"] for p in parts if isinstance(p, dict) and isinstance(p.get("text"), str)
        )

    def reply(self, text: str) -> str:
        """In ASCII, because Hermes decodes it by the locale."""
        *outer, last = self.keys["reply"].split(".")
        name = self.data.get("hook_event_name") if outer and isinstance(self.data, dict) else None
        reply: dict[str, Any] = {last: text} | ({"hookEventName": name} if name else {})
        for key in reversed(outer):
            reply = {key: reply}
        return json.dumps(reply if text else {})
