"""What each runtime's transcripts and prompt hook take for a person's words, and which commands ran.

The rows have the shapes that the real programs write.
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

import pytest

from akm.hooks.events import Event
from akm.runtimes import registry
from akm.runtimes.transcripts import Cursor, UnknownFormatError
from akm.tasks.task import read_prompt
from tests.support.files import write
from tests.support.terminal import akm

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RULE = "From now on use tabs."
_TIMES = count(1_700_000_000, 10)


def transcripts_of(name):
    return next(each for each in registry.all_runtimes() if each.name == name).transcripts


def turns(name, **fields):
    transcripts = replace(transcripts_of(name), **fields)
    return [turn for path in transcripts.files() for turn in transcripts.turns(path, Cursor())]


def texts(name, **fields):
    return [turn.text for turn in turns(name, **fields)]


def json_lines(name, rows):
    lines = (json.dumps({"timestamp": next(_TIMES)} | row) + "\n" for row in rows)
    return write(Path.home() / name, "".join(lines))


def insert(name, table, rows):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        values = [[row.get(column) for column in columns] for row in rows]
        database.executemany(
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values
        )


class ClaudeCode:
    name = "claude-code"

    def store(self, *rows, **session):
        common = {"sessionId": "a", "cwd": "/shop", "entrypoint": "sdk-cli"} | session
        return json_lines(".claude/projects/-shop/a.jsonl", [common | row for row in rows])

    def user(self, content):
        return {"type": "user", "message": {"content": content}}

    def agent(self, text):
        return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}

    def ran(self, call, command, status, output):
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        if status:
            output = f"Exit code {status}\n{output}"
        result = {
            "type": "tool_result",
            "tool_use_id": call,
            "content": output,
            "is_error": status > 0,
        }
        return [{"type": "assistant", "message": {"content": [use]}}, self.user([result])]


class Codex:
    name = "codex"

    def store(self, *rows, **session):
        header = {"id": "a", "cwd": "/shop", "source": "exec", "originator": "codex_exec"} | session
        rows = [{"type": "session_meta", "payload": header}, *rows]
        return json_lines(".codex/sessions/rollout-a.jsonl", rows)

    def item(self, **item):
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}

    def user(self, text):
        return self.item(type="UserMessage", content=[{"text": text}])

    def agent(self, text):
        return self.item(type="AgentMessage", content=[{"text": text}])

    def ran(self, call, command, status, output):
        ended = {"exit_code": status, "aggregated_output": output}
        return [self.item(type="CommandExecution", command=["/bin/bash", "-lc", command], **ended)]


class Gemini:
    name = "gemini"

    def store(self, *rows, **session):
        write(Path.home() / ".gemini/tmp/shop/.project_root", "/shop")
        header = {"sessionId": "a", "kind": "main"} | session
        return json_lines(".gemini/tmp/shop/chats/session-a.jsonl", [header, *rows])

    def user(self, text):
        return {"type": "user", "content": [{"text": text}]}

    def agent(self, text):
        return {"type": "gemini", "content": text}

    def ran(self, call, command, status, output):
        if status:
            output += f"\nExit Code: {status}"
        output = (
            f"<untrusted_context>\nOutput: {output}\nProcess Group PGID: 7\n</untrusted_context>"
        )
        started = {"id": call, "name": "run_shell_command", "args": {"command": command}}
        result = [{"functionResponse": {"response": {"output": output}}}]
        ended = started | {"status": "success", "result": result}
        message = {"type": "gemini", "content": "", "timestamp": next(_TIMES)}
        return [message | {"toolCalls": [each]} for each in (started, ended, ended)]


class Hermes:
    name = "hermes"

    def store(self, *rows, others=(), **session):
        own = {"id": "a", "source": "cli", "cwd": "/shop"} | session
        insert(".hermes/state.db", "sessions", [own, *others])
        rows = [{"session_id": "a", "timestamp": next(_TIMES)} | row for row in rows]
        insert(".hermes/state.db", "messages", rows)

    def user(self, text):
        return {"role": "user", "content": text}

    def agent(self, text):
        return {"role": "assistant", "content": text}

    def ran(self, call, command, status, output):
        function = {"name": "terminal", "arguments": json.dumps({"command": command})}
        result = json.dumps({"output": output, "exit_code": status, "error": None})
        return [
            {"role": "assistant", "tool_calls": json.dumps([{"id": call, "function": function}])},
            {"role": "tool", "tool_name": "terminal", "tool_call_id": call, "content": result},
        ]


class OpenClaw:
    name = "openclaw"

    def store(self, *messages, **session):
        name = ".openclaw/agents/main/agent/openclaw-agent.sqlite"
        window = {"session_id": "a", "session_key": "agent:main:main"} | session
        insert(name, "session_windows", [window])
        events = [{"type": "session", "cwd": "/shop"}]
        events += [{"timestamp": next(_TIMES), "message": message} for message in messages]
        rows = []
        for number, event in enumerate(map(json.dumps, events)):
            stored = {"event_json": event}
            if len(event) >= 1024:
                stored = {"event_zstd": zstd.compress(event.encode())}
            rows.append({"session_id": "a", "seq": number} | stored)
        insert(name, "transcript_events", rows)

    def user(self, text):
        return {"role": "user", "content": text}

    def agent(self, text):
        return {"role": "assistant", "content": [{"type": "text", "text": text}]}

    def ran(self, call, command, status, output):
        use = {"type": "toolCall", "id": call, "name": "exec", "arguments": {"command": command}}
        if status:
            output += f"\n\n(Command exited with code {status})"
        result = {
            "toolCallId": call,
            "content": [{"text": output}],
            "details": {"exitCode": status},
        }
        return [{"role": "assistant", "content": [use]}, {"role": "toolResult"} | result]


CLAUDE, CODEX, GEMINI, HERMES, OPENCLAW = ALL = [
    ClaudeCode(),
    Codex(),
    Gemini(),
    Hermes(),
    OpenClaw(),
]
for_each_runtime = pytest.mark.parametrize("runtime", ALL, ids=lambda each: each.name)


def episodes(runtime, *commands):
    calls = (runtime.ran(f"call{number}", *each) for number, each in enumerate(commands))
    runtime.store(*(row for call in calls for row in call))
    transcripts = transcripts_of(runtime.name)
    return [each for path in transcripts.files() for each in transcripts.episodes(path)]


def event(runtime, prompt, **keys):
    data = {"prompt": prompt, "extra": {"user_message": prompt, "platform": "cli"}} | keys
    return Event.of(runtime.name, json.dumps(data).encode())


@for_each_runtime
def test_a_turn_has_its_folder_and_the_end_of_what_the_agent_said_before_it(runtime):
    said = "Well. " * 1000 + "Floats or cents?"
    opening = [runtime.user("Add prices."), runtime.agent("Looking."), runtime.agent(said)]
    runtime.store(
        *opening, *runtime.ran("c", "ls", 0, ""), runtime.user("cents"), runtime.user("go")
    )
    transcripts = transcripts_of(runtime.name)
    [path] = transcripts.files()
    cursor = Cursor()

    found = list(transcripts.turns(path, cursor))

    assert [turn.question for turn in found] == ["", said[-4000:], ""]
    assert {(turn.session, turn.cwd) for turn in found} == {("a", "/shop")}
    assert "cents" not in str(asdict(cursor))
    assert list(transcripts.turns(path, cursor)) == []


@pytest.mark.parametrize(
    ("runtime", "prompt", "typed"),
    [
        (CLAUDE, f"<task-notification>{RULE}</task-notification>", ""),
        (CLAUDE, f"This session is being continued from a previous conversation. {RULE}", ""),
        (CLAUDE, f"<ide_selection>{RULE}</ide_selection>\nExplain it.", "Explain it."),
        (CLAUDE, f"From the user's akm vault:\n- {RULE}\nGo on.", "Go on."),
        (CLAUDE, read_prompt("frame", task=RULE, schema="", known=""), ""),
        (CODEX, f"# Context from my IDE setup:\n{RULE}\n## My request for Codex:\nGo.", "Go."),
        (GEMINI, f"see @a.md\n--- Content from referenced files ---\n{RULE}", "see @a.md"),
        (GEMINI, f"<hook_context>{RULE}</hook_context>\n\nWhat time is it?", "What time is it?"),
        (GEMINI, f"<session_context>{RULE}</session_context>", ""),
        (HERMES, f"Review the conversation above and update the skill library. {RULE}", ""),
        (HERMES, f"see @file:a.md\n\n--- Attached Context ---\n\n{RULE}", "see @file:a.md"),
        (HERMES, f'[Replying to: "{RULE}"]\n\nWhy?', "Why?"),
        (
            OPENCLAW,
            f"Before accepting the previous final answer, apply this revision request: {RULE}",
            "",
        ),
        (OPENCLAW, f'Replied to: ⟦openclaw:ctx⟧\n```json\n"{RULE}"\n```\n\nWhy?', "Why?"),
        *[(runtime, RULE, RULE) for runtime in ALL],
    ],
)
def test_the_hook_and_the_transcripts_agree_on_what_was_typed(runtime, prompt, typed):
    runtime.store(runtime.user(prompt))
    assert "".join(texts(runtime.name)) == typed
    assert event(runtime, prompt).typed() == typed


@pytest.mark.parametrize(
    ("runtime", "session"),
    [
        (CLAUDE, {"isSidechain": True}),
        (CLAUDE, {"entrypoint": "sdk-py"}),
        (CODEX, {"source": {"subagent": "review"}}),
        (CODEX, {"originator": "codex_sdk_ts"}),
        (GEMINI, {"kind": "subagent"}),
        (HERMES, {"source": "cron"}),
        (HERMES, {"session_key": "agent:main:telegram:group:7"}),
        (HERMES, {"source": "telegram", "user_id": "7"}),
        (OPENCLAW, {"session_key": "agent:main:subagent:7"}),
        (OPENCLAW, {"session_key": "agent:main:cron:7"}),
        (OPENCLAW, {"session_key": "agent:main:discord:channel:7"}),
        (OPENCLAW, {"chat_type": "group"}),
        (OPENCLAW, {"hook_external_content_source": "gmail"}),
    ],
)
def test_nothing_is_read_of_a_job_a_subagent_a_program_or_a_group(runtime, session):
    failed = runtime.ran("1", "make", 2, "No rule") + runtime.ran("2", "make all", 0, "")
    runtime.store(runtime.user(RULE), *failed, **session)
    transcripts = transcripts_of(runtime.name)
    [path] = transcripts.files()
    assert (texts(runtime.name), list(transcripts.episodes(path))) == ([], [])


@pytest.mark.parametrize(
    ("runtime", "keys", "variables"),
    [
        (HERMES, {"extra": {"user_message": RULE, "platform": "cron"}}, {}),
        (HERMES, {"extra": {"user_message": RULE, "platform": "subagent"}}, {}),
        (OPENCLAW, {"unattended": True}, {}),
        (OPENCLAW, {}, {"AKM_SESSION_KEY": "agent:main:subagent:7"}),
        (CLAUDE, {}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}),
        (CODEX, {"agent_id": "7"}, {}),
    ],
)
def test_the_hook_sees_no_correction_in_an_unattended_prompt(
    vault, monkeypatch, runtime, keys, variables
):
    def hook(name, **more):
        stdin = json.dumps(event(runtime, RULE, session_id="a", **more).data)
        return akm("hook", name, "--runtime", runtime.name, "--vault", vault, stdin=stdin).out

    hook("start")
    with monkeypatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        assert hook("prompt", **keys) == ""
    assert "akm: " in hook("prompt")


def test_claude_code_has_what_was_typed_while_it_worked_and_no_marked_message():
    def queued(prompt, mode):
        attachment = {"type": "queued_command", "prompt": prompt, "commandMode": mode}
        return {"type": "attachment", "attachment": attachment}

    CLAUDE.store(
        queued(RULE, "prompt"),
        queued("A task has ended.", "task-notification"),
        CLAUDE.user("Check the build.") | {"turnOrigin": "scheduled"},
        CLAUDE.user("Hello from a chat.") | {"origin": {"kind": "channel"}},
        CLAUDE.user("In an editor.") | {"entrypoint": "sdk-ts", "origin": {"kind": "human"}},
    )
    assert texts("claude-code") == [RULE, "In an editor."]


def test_a_turns_time_does_not_move_with_its_file():
    path = CLAUDE.store(CLAUDE.agent("Well?"), CLAUDE.user(RULE) | {"timestamp": None})
    before = turns("claude-code")
    os.utime(path, (5, 5))
    assert turns("claude-code") == before != []

    CLAUDE.store(CLAUDE.user(RULE) | {"timestamp": None})
    with pytest.raises(UnknownFormatError):
        turns("claude-code")


def test_hermes_copies_at_a_compaction_are_no_turns_and_a_real_repeat_is_one():
    def at(time, *rows):
        return [row | {"timestamp": time + number / 1e6} for number, row in enumerate(rows)]

    rule = HERMES.user(RULE)
    summary = HERMES.agent("[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns.")
    compactions = at(200, rule, summary) + at(300, rule, summary, HERMES.user("New."))
    HERMES.store(*at(100, rule), *compactions, *at(100, rule), *at(400, rule))
    found = [(turn.text, round(turn.time), turn.question) for turn in turns("hermes")]
    assert found == [(RULE, 100, ""), ("New.", 300, ""), (RULE, 400, "")]


def test_a_hermes_group_stays_one_after_compaction_unless_the_user_is_alone_in_it():
    child = {"id": "b", "source": "discord", "parent_session_id": "a"}
    with_an_image = HERMES.user("\0json:" + json.dumps([{"text": RULE}])) | {"session_id": "b"}
    HERMES.store(with_an_image, others=[child], session_key="agent:main:discord:group:7")
    assert (texts("hermes"), texts("hermes", is_private=True)) == ([], [RULE])


def test_openclaw_has_a_compressed_prompt_and_none_of_another_sender():
    long = RULE * 100
    OPENCLAW.store(
        OPENCLAW.user(long),
        OPENCLAW.user("A stranger.") | {"__openclaw": {"senderIsOwner": False}},
        OPENCLAW.user("An agent.") | {"provenance": {"kind": "inter_session"}},
    )
    assert texts("openclaw") == [long]


def test_a_compressed_codex_transcript_is_read_and_a_damaged_one_is_an_error():
    plain = CODEX.store(CODEX.user(RULE))
    compressed = plain.with_suffix(".jsonl.zst")
    compressed.write_bytes(zstd.compress(plain.read_bytes()))
    plain.unlink()
    assert texts("codex") == [RULE]

    compressed.write_bytes(compressed.read_bytes()[:-9])
    with pytest.raises(OSError, match="ended"):
        texts("codex")


@for_each_runtime
def test_an_episode_runs_from_a_failure_to_the_command_that_worked(runtime):
    [(failed, later)] = episodes(
        runtime,
        ("ls", 0, "a"),
        ("pytest -q", 127, "pytest: not found"),
        ("python -m pytest -q", 1, "No module"),
        ("uv run pytest -q", 0, "passed"),
        ("git status", 0, ""),
    )
    assert (failed.text, failed.error, failed.cwd) == ("pytest -q", "pytest: not found", "/shop")
    assert [(each.text, each.status) for each in later] == [
        ("python -m pytest -q", 1),
        ("uv run pytest -q", 0),
    ]


@pytest.mark.parametrize(
    ("failed", "later", "is_episode"),
    [
        ("npm install", ["pnpm install"], True),
        ("pytest", [".venv/bin/pytest"], True),
        ("make test", ["docker compose up -d", "make test"], True),
        ("make test", ["make test"], False),
        ("cd app && git push", ["cd app && git status"], False),
        ("make test", ["ls"] * 6 + ["make test"], False),
    ],
)
def test_only_another_try_within_a_few_commands_ends_an_episode(failed, later, is_episode):
    found = episodes(CODEX, (failed, 1, "An error."), *((each, 0, "") for each in later))
    assert bool(found) == is_episode
