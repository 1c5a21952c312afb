"""A runtime may store half of an emoji, or bytes that are no UTF-8. The words around them count."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from akm.recall.sayings import Sayings
from tests.support.files import write
from tests.support.terminal import akm, call

HALF = "\ud83d"
TYPED = f"From now on use {HALF} emoji."
READ = "From now on use \ufffd emoji."


def json_lines(path, *rows):
    return write(path, "".join(json.dumps(row | {"timestamp": time.time()}) + "\n" for row in rows))


def database(path, script, insert, *values):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(script)
        db.execute(insert, values)


def claude_code(home):
    row = {"type": "user", "sessionId": HALF, "cwd": f"/{HALF}", "message": {"content": TYPED}}
    return json_lines(home / ".claude/projects/-p/a.jsonl", row)


def claude_code_with_a_stray_byte(home):
    path = claude_code(home)
    path.write_bytes(path.read_bytes().replace(b"\\ud83d", b"\xff"))


def codex(home):
    row = {"type": "event_msg", "payload": {"type": "user_message", "message": TYPED}}
    json_lines(home / ".codex/sessions/rollout-a.jsonl", row)


def gemini(home):
    rows = [{"sessionId": "a"}, {"type": "user", "content": [{"text": TYPED}]}]
    json_lines(home / ".gemini/tmp/p/chats/session-a.jsonl", *rows)


def hermes(home):
    script = """
        CREATE TABLE sessions (id, source, cwd);
        CREATE TABLE messages (session_id, role, content, timestamp);
        INSERT INTO sessions VALUES ('a', 'cli', NULL);
    """
    insert = "INSERT INTO messages VALUES ('a', 'user', CAST(? AS TEXT), ?)"
    stored = TYPED.replace(HALF, "?").encode().replace(b"?", b"\xff")
    database(home / ".hermes/state.db", script, insert, stored, time.time())


def openclaw(home):
    event = {"timestamp": time.time(), "message": {"role": "user", "content": TYPED}}
    database(
        home / ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        """
        CREATE TABLE transcript_events (session_id, seq, event_json);
        CREATE TABLE session_windows AS SELECT 'a' AS session_id;
        """,
        "INSERT INTO transcript_events VALUES ('a', 1, ?)",
        json.dumps(event),
    )


@pytest.mark.parametrize(
    "store", [claude_code, claude_code_with_a_stray_byte, codex, gemini, hermes, openclaw]
)
def test_scan_reads_a_prompt_that_is_no_valid_unicode(home, vault, store):
    store(home)
    assert call("corrections", "scan")["findings"] == []
    assert [saying.text for saying in Sayings(vault).all()] == [READ]


def test_the_prompt_hook_reads_half_of_an_emoji(vault):
    options = ("--runtime", "claude-code", "--vault", vault)
    akm("hook", "start", *options, stdin="{}")

    reply = akm("hook", "prompt", *options, stdin=json.dumps({"session_id": "a", "prompt": TYPED}))

    assert "lasting correction" in reply.out
