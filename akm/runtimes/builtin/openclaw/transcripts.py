"""OpenClaw's transcripts, in each agent's database."""

import json
from collections.abc import Iterator
from pathlib import Path

from akm.runtimes.builtin.database import rows_of
from akm.runtimes.configs import dig
from akm.runtimes.transcripts import Cursor, Transcripts, Turn, seconds_of, text_of

_TYPED = (
    "SELECT rowid, session_id, event_json FROM transcript_events WHERE rowid > ? AND json_valid(event_json)"
    " AND json_extract(event_json, '$.message.role') = 'user' ORDER BY 1"
)
_SCHEDULED = ("[cron:", "HEARTBEAT_OK", "[OpenClaw heartbeat", "NO_REPLY")


class OpenClawTranscripts(Transcripts):
    def files(self) -> list[Path]:
        agent = self.runtime.instance or self.runtime.definition.default_instance
        return list((self.runtime.home / "agents" / agent).glob("agent/openclaw-agent.sqlite"))

    def turns(self, path: Path, cursor: Cursor) -> Iterator[Turn]:
        for position, session, stored in rows_of(path, _TYPED, cursor.position):
            cursor.position = position
            event = json.loads(stored)
            text, origin = (
                text_of(dig(event, "message", "content")),
                dig(event, "message", "provenance", "kind"),
            )
            if origin in (None, "external_user") and not any(sign in text for sign in _SCHEDULED):
                yield Turn(text, seconds_of(event.get("timestamp")), str(session), "")
