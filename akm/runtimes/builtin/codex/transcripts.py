"""Codex's transcripts. Only its events hold the person's words alone; its messages hold injected text too."""

from pathlib import Path
from typing import Any

from akm.runtimes.configs import as_dict, dig
from akm.runtimes.transcripts import Cursor, JsonLines, text_of


class CodexTranscripts(JsonLines):
    marks = (b'"UserMessage"', b'"user_message"', b'"turn_context"', b'"session_meta"')

    def files(self) -> list[Path]:
        folders = (self.runtime.home / name for name in ("sessions", "archived_sessions"))
        return sorted(path for folder in folders for path in folder.rglob("rollout-*.jsonl"))

    def is_known(self, row: dict[str, Any]) -> bool:
        return row.get("type") in ("session_meta", "event_msg")

    def typed(self, row: dict[str, Any], cursor: Cursor) -> str:
        kind, payload = row.get("type"), as_dict(row.get("payload"))
        if kind == "session_meta":
            cursor.session = str(payload.get("id") or "")
            cursor.is_unattended = "subagent" in as_dict(payload.get("source"))
        if kind in ("session_meta", "turn_context"):
            cursor.cwd = str(payload.get("cwd") or cursor.cwd)
        if kind != "event_msg":
            return ""
        if (
            payload.get("type") == "item_completed"
            and dig(payload, "item", "type") == "UserMessage"
        ):
            return text_of(dig(payload, "item", "content"))
        return text_of(payload.get("message")) if payload.get("type") == "user_message" else ""
