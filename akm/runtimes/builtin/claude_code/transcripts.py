"""Claude Code's transcripts: a file of JSON Lines for each session."""

from pathlib import Path
from typing import Any

from akm.runtimes.configs import dig
from akm.runtimes.transcripts import Cursor, JsonLines, text_of

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain")
_COMMANDS = ("<command-", "<local-command-", "<task-notification", "<bash-")


class ClaudeCodeTranscripts(JsonLines):
    marks = (b'"user"',)

    def files(self) -> list[Path]:
        return sorted((self.runtime.home / "projects").glob("*/*.jsonl"))

    def is_known(self, row: dict[str, Any]) -> bool:
        return "type" in row and not row.keys().isdisjoint(
            ("sessionId", "message", "leafUuid", "snapshot")
        )

    def typed(self, row: dict[str, Any], cursor: Cursor) -> str:
        if row.get("type") != "user" or any(map(row.get, _NOT_TYPED)):
            return ""
        cursor.session, cursor.cwd = str(row.get("sessionId") or ""), str(row.get("cwd") or "")
        text = text_of(dig(row, "message", "content"))
        return "" if text.lstrip().startswith(_COMMANDS) else text
