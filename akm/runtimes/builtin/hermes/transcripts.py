"""Hermes's transcripts, in its database. It keeps what a hook added apart from the person's words."""

from collections.abc import Iterator
from pathlib import Path

from akm.runtimes.builtin.database import rows_of
from akm.runtimes.transcripts import Cursor, Transcripts, Turn, seconds_of

_TYPED = (
    "SELECT m.rowid, content, m.timestamp, s.id, cwd FROM messages m JOIN sessions s ON s.id = session_id"
    " WHERE m.rowid > ? AND role = 'user' AND ifnull(source, '') NOT IN ('cron', 'subagent', 'tool') ORDER BY 1"
)


class HermesTranscripts(Transcripts):
    def files(self) -> list[Path]:
        return list(self.runtime.home.glob("state.db"))

    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        for position, text, time, session, cwd in rows_of(path, _TYPED, cursor.position):
            cursor.position = position
            if isinstance(text, str) and not text.startswith(
                ("[CONTEXT", "[SYSTEM", "[System", "[IMPORTANT")
            ):
                yield Turn(text, seconds_of(time), str(session), cwd or "")
