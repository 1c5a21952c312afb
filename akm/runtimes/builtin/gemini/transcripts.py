"""Gemini CLI's transcripts: a file of JSON Lines for each session, in a folder for each project."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.changes.files import DISK
from akm.runtimes.transcripts import Cursor, JsonLines, Turn, text_of


class GeminiTranscripts(JsonLines):
    marks = (b'"user"',)

    def files(self) -> list[Path]:
        """Its earlier files of plain JSON too, so that they are reported as not read."""
        return sorted(self.runtime.home.glob("tmp/*/chats/session-*.json*"))

    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        cursor.cwd = os.fsdecode(DISK.read(path.parent.parent / ".project_root") or b"").strip()
        return super().turns(path, cursor)

    def is_known(self, row: dict[str, Any]) -> bool:
        return "sessionId" in row and "messages" not in row

    def typed(self, row: dict[str, Any], cursor: Cursor) -> str:
        if "sessionId" in row:
            cursor.session, cursor.is_unattended = (
                str(row["sessionId"]),
                row.get("kind") == "subagent",
            )
        return (
            text_of(row.get("displayContent") or row.get("content"))
            if row.get("type") == "user"
            else ""
        )
