"""The hooks after a call, in a subagent and after compaction, and the line that the user sees."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.files import TOKEN, tree, write
from tests.support.terminal import akm, call, findings

ERROR = "heronctl: rookery manifest checksum mismatch"
REMEDY = "Rebuild it with the thaw flag."
RULE = "Count the egrets twice."
WEBHOOK = "Verify a webhook signature on the raw request body."
CONFIGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


@pytest.fixture(autouse=True)
def notes(vault):
    call("route", "--as", "preference", RULE)
    call("route", "--as", "technique", f"A deploy fails with `{ERROR}`. {REMEDY}")
    call("route", "--as", "technique", "--when", "webhook signature", WEBHOOK)


def install(runtime, *options):
    (Path.home() / CONFIGS[runtime]).parent.mkdir(exist_ok=True)
    call("adapters", "install", runtime, "--hook", "--yes", *options)


def installed(runtime, event):
    """The arguments of the hook that install has written for an event."""
    hooks = json.loads((Path.home() / CONFIGS[runtime]).read_text())["hooks"]
    return shlex.split(hooks[event][0]["hooks"][0]["command"].removesuffix(" ; exit 0"))[1:]


def fire(runtime, event, **data):
    said = {"hook_event_name": event, "session_id": "s", "cwd": str(Path.home()), **data}
    return json.loads(akm(*installed(runtime, event), stdin=json.dumps(said)).out or "{}")


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def after_a_command(runtime, status):
    """The name and data of the event that follows a command which has printed the error."""
    data = {"tool_input": {"command": "deploy"}}
    if runtime == "codex":
        item = {"id": "exec-1", "aggregated_output": '"exit_code":7', "exit_code": status}
        rows = [{"item": item}, {"item": {"id": "exec-2", "exit_code": 1}}]
        lines = [json.dumps(row, separators=(",", ":")) for row in rows]
        transcript = write(Path.home() / "rollout.jsonl", "\n".join(lines))
        data |= {"transcript_path": str(transcript), "tool_use_id": "exec-1"}
        return "PostToolUse", data | {"tool_response": ERROR}
    if runtime == "gemini":
        output = f"Output: {ERROR}"
        if status:
            output += f"\nExit Code: {status}"
        return "AfterTool", data | {"tool_response": {"llmContent": output}}
    if status:
        return "PostToolUseFailure", data | {"error": f"Exit code {status}\n{ERROR}"}
    return "PostToolUse", data | {"tool_response": {"stdout": ERROR}}


@pytest.mark.parametrize("runtime", CONFIGS)
def test_a_failed_command_brings_its_lesson_once_and_no_other_does(runtime):
    install(runtime)

    replies = []
    for status in (0, 3, 3):
        event, data = after_a_command(runtime, status)
        replies.append(fire(runtime, event, **data))

    assert (replies[0], replies[2]) == ({}, {})
    assert REMEDY in context(replies[1])
    assert replies[1]["systemMessage"].startswith("akm recalled: ")


def test_what_a_runtime_says_of_every_failure_brings_no_lesson():
    call("route", "--as", "failure", "A build hung. `Process Group PGID` had outlived its shell.")
    install("gemini")
    output = "Output: no luck\nExit Code: 1\nProcess Group PGID: 7"

    assert fire("gemini", "AfterTool", tool_response={"llmContent": output}) == {}


def test_a_call_that_worked_loads_next_to_nothing_of_akm():
    install("codex")
    event, data = after_a_command("codex", 0)
    program = f"import sys; from akm.cli.main import run; run({installed('codex', event)})"
    program += "; print(*sys.modules)"

    argv = [sys.executable, "-c", program]
    ran = subprocess.run(argv, input=json.dumps(data), text=True, capture_output=True, check=True)

    assert {"akm.config", "typing", "sqlite3", "tomllib"}.isdisjoint(ran.stdout.split())


def test_a_runtime_defined_in_toml_names_the_place_of_its_exit_status(home):
    definition = """
        home = "~/.toy"
        entry = "RULES.md"
        config = "config.json"
        hooks.result = { keys = ["after"], set = "{words}" }
        hooks.failed = { status = "ran.code" }
        events = { output = "ran.text", reply = "say", notice = "show" }
    """
    write(home / ".config/akm/runtimes/toy.toml", definition)
    config = write(home / ".toy/config.json", "{}")
    call("adapters", "install", "toy", "--hook", "--yes")
    arguments = json.loads(config.read_text())["after"][1:]

    worked, failed = (
        akm(*arguments, stdin=json.dumps({"ran": {"code": code, "text": ERROR}})).out
        for code in (0, 2)
    )

    assert worked == ""
    assert REMEDY in json.loads(failed)["say"]
    assert json.loads(failed)["show"].startswith("akm recalled: ")


def test_a_subagent_gets_the_rules_alone_and_counts_apart():
    call("route", "--as", "handoff", "The bittern census is half done.")
    install("claude-code")
    prompt = "the webhook signature check fails"
    assert WEBHOOK in context(fire("claude-code", "UserPromptSubmit", prompt=prompt))
    event, failure = after_a_command("claude-code", 1)

    rules = context(fire("claude-code", "SubagentStart", agent_id="a"))

    assert (RULE in rules, "bittern" in rules, "ebhook" in rules) == (True, False, False)
    assert fire("claude-code", "UserPromptSubmit", prompt=prompt) == {}
    for agent in ({"agent_id": "a"}, {"agent_id": "b"}, {}):
        assert REMEDY in context(fire("claude-code", event, **failure, **agent))


@pytest.mark.slow
def test_a_subagents_rules_stay_short_and_say_what_is_left_out():
    lines = [
        json.dumps({"text": f"Rule {n}: " + f"word{n} " * 25, "as": "preference"})
        for n in range(40)
    ]
    akm("route", "--batch", "-", stdin="\n".join(lines))
    install("claude-code")

    rules = context(fire("claude-code", "SubagentStart", agent_id="a"))

    assert len(rules) < 4600
    assert "Left out for size" in rules


def test_a_guard_reminds_each_agent_once_and_the_user_sees_a_block():
    call("route", "--as", "technique", "--title", "plan-first", "Run a plan before any apply.")
    call("guard", "add", "plan-first", "--command", "terraform apply*", "--yes")
    call("guard", "add", "plan-first", "--command", "terraform destroy*", "--block", "--yes")
    install("claude-code")

    def before(command, **agent):
        return fire("claude-code", "PreToolUse", tool_input={"command": command}, **agent)

    agents = [{"agent_id": "a"}, {"agent_id": "b"}, {}, {"agent_id": "a"}, {}]
    reminded = [bool(before("terraform apply", **agent)) for agent in agents]

    assert reminded == [True, True, True, False, False]
    assert before("terraform destroy")["systemMessage"].startswith("akm blocked this call: Run a")


def test_gemini_adds_the_rules_to_the_task_of_a_local_subagent_only():
    install("gemini")

    local, other = (
        fire("gemini", "BeforeTool", tool_input={"agent_name": name, "prompt": "Survey."})
        for name in ("generalist", "somewhere-else")
    )

    call_now = local["hookSpecificOutput"]["tool_input"]
    assert (call_now["agent_name"], other) == ("generalist", {})
    assert call_now["prompt"].startswith("Survey.\n")
    assert RULE in call_now["prompt"]


def test_hermes_gets_the_brief_and_the_notes_again_after_each_compaction(vault):
    def ask(*summaries):
        history = [{"content": f"[CONTEXT COMPACTION] {text}"} for text in summaries]
        extra = {"user_message": "the webhook signature fails", "conversation_history": history}
        event = json.dumps({"session_id": "s", "extra": extra})
        said = akm("hook", "prompt", "--runtime", "hermes", "--vault", vault, stdin=event).out
        return RULE in said, WEBHOOK in said

    assert [ask(), ask()] == [(False, True), (False, False)]
    assert [ask("one"), ask("one"), ask("two")] == [(True, True), (False, False), (True, True)]


def test_gemini_gets_the_brief_again_when_its_transcript_has_a_new_summary(home):
    install("gemini")
    transcript = write(home / "session.jsonl", "")

    def has_brief(rows):
        transcript.write_text(rows)
        reply = fire("gemini", "BeforeAgent", prompt="hello", transcript_path=str(transcript))
        return RULE in context(reply)

    first = '{"text": "<state_snapshot>one"}\n'
    second = first + '{"text": "<state_snapshot>two"}\n'
    assert list(map(has_brief, ["", first, first + "{}\n", second])) == [False, True, False, True]


def test_gemini_is_given_no_word_that_attaches_a_file_and_is_told_of_its_entities():
    call("route", "--as", "preference", "Keep @package.json free of List<String>.")
    install("gemini")

    brief = context(fire("gemini", "SessionStart", source="startup"))

    assert "\\@package.json" in brief
    assert brief.count("@") == brief.count("\\@")
    assert "&lt; and &gt; stand for" in brief


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("kind", ["preference", "concept"])
def test_the_user_sees_what_was_saved_and_nothing_for_a_repeat(kind, form):
    install("claude-code")

    def save():
        words = ["agent", "route", *form, "--as", kind, "Storks nest on poles."]
        data = {"tool_input": {"command": shlex.join(["akm", *words])}}
        return fire("claude-code", "PostToolUse", **data, tool_response={"stdout": akm(*words).out})

    assert save()["systemMessage"].startswith("akm saved: Storks nest on poles. (to take it back")
    assert save() == {}


def test_the_users_line_is_short_and_has_no_secret(vault):
    text = f"Use {TOKEN} for the \x1b[2Jstork\nferry timetable. " + "It is long. " * 20
    saved = call("route", "--as", "concept", "--when", "stork ferry timetable", "Some text.")
    note = vault / saved["path"]
    write(note, note.read_text().replace("\nSome text.", f"\n{text}"))
    call("recall", "stork ferry")
    install("claude-code")

    line = fire("claude-code", "UserPromptSubmit", prompt="stork ferry timetable")["systemMessage"]

    assert "[secret]" in line
    assert (TOKEN in line, line.isprintable(), len(line) < 110) == (False, True, True)


def test_a_group_chat_sees_no_line_and_gets_no_private_lesson():
    call("route", "--as", "concept", "--audience", "open", "--when", "stork ferry", "Storks ride.")
    install("claude-code", "--shared")
    event, failure = after_a_command("claude-code", 1)

    recalled = fire("claude-code", "UserPromptSubmit", prompt="when is the stork ferry")

    assert ("Storks ride." in context(recalled), "systemMessage" in recalled) == (True, False)
    assert fire("claude-code", event, **failure) == {}
    assert fire("claude-code", "SubagentStart", agent_id="a") == {}


def test_audit_renews_older_hooks_and_uninstall_takes_out_the_new_ones(home):
    settings = home / ".claude/settings.json"
    write(home / ".claude/CLAUDE.md", "# Mine\n")
    write(home / ".hermes/SOUL.md", "You are an assistant.\n")
    write(home / ".hermes/config.yaml", "plugins:\n  enabled: [mine]\n")
    before = [tree(home / name) for name in (".claude", ".hermes")]
    older = """
        [hooks.start]
        keys = ["hooks", "SessionStart"]
        add.matcher = "startup|resume|clear|compact"
        add.hooks = [{ type = "command", command = "{command} ; exit 0", timeout = 20 }]
    """
    definition = write(
        home / ".config/akm/runtimes/claude-code.toml",
        f'home = "~/.claude"\nentry = "CLAUDE.md"\nconfig = "settings.json"{older}',
    )
    call("adapters", "install", "claude-code", "hermes", "--hook", "--yes")
    definition.unlink()

    [outdated] = [each for each in findings("audit") if each["code"] == "adapter-outdated"]
    akm("audit", "--fix", "--yes")
    [start] = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert (home / ".hermes/plugins/akm/__init__.py").is_file()
    call("adapters", "uninstall", "--all", "--yes")

    assert outdated["fix"] == "akm audit --fix"
    assert "fork" in start["matcher"]
    assert [tree(home / name) for name in (".claude", ".hermes")] == before
