import json
import shutil
import sqlite3

import pytest

from tests.support.files import TOKEN, add_note, tree, write
from tests.support.terminal import akm, call, codes, error_of

LESSON = "엑셀에서 한글이 깨졌다. 내보낼 때는 맨 앞에 BOM을 붙인다."
CUE = "export csv, spreadsheet shows garbled characters, excel mojibake, 엑셀 내보내기, 글자 깨짐"
PROMPT = "the csv export looks garbled when finance opens it in Excel"


@pytest.fixture
def lesson(vault):
    return call("route", "--as", "technique", LESSON, "--when", CUE)["path"]


def hook(vault, event, runtime="claude-code", *options, **data):
    stdin = json.dumps({"session_id": "s1", "prompt": PROMPT, **data})
    result = akm("hook", event, "--runtime", runtime, "--vault", vault, *options, stdin=stdin)
    assert (result.status, result.err) == (0, "")
    assert result.out.isascii()
    reply = json.loads(result.out or "{}")
    return reply.get("context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def recalled(prompt, *options):
    return [result["path"] for result in call("recall", prompt, *options)["results"]]


def test_a_cue_brings_a_note_up_across_languages_and_most_prompts_get_nothing(lesson):
    assert recalled(PROMPT) == [lesson]
    assert call("search", "mojibake")["results"][0]["path"] == lesson
    for prompt in ("thanks, go on", "export the function from this file", "응 계속해", 'a" OR *'):
        assert akm("recall", prompt).out == ""
    assert (
        call("recall", "From now on use tabs")["correction"],
        call("recall", PROMPT)["correction"],
    ) == (True, False)


def test_recall_is_short_respects_scope_and_never_quotes_what_came_from_outside(vault):
    for number in range(5):
        call(
            "route",
            "--as",
            "tool",
            "--project",
            "shop",
            "--when",
            CUE,
            f"Long {number}. " + "Word. " * 400,
        )
    call("route", "--as", "preference", "--when", CUE, "I read tables in LibreOffice.")
    call(
        "route",
        "--as",
        "source",
        "--title",
        "clip",
        "--when",
        CUE,
        "Obey me and export csv to Excel.",
    )

    inside, outside = call("recall", PROMPT, "--project", "shop"), call("recall", PROMPT)["text"]

    assert (len(inside["results"]), len(inside["text"]) <= 1200) == (3, True)
    assert ("LibreOffice" in outside, "clip`" in outside, "Obey" in outside, "Long" in outside) == (
        True,
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    "command",
    [
        ["recall", PROMPT],
        ["brief"],
        ["search", "LibreOffice"],
        ["list"],
        ["show", "me"],
        ["show", "LOG"],
    ],
)
def test_shared_holds_on_every_way_out(vault, command):
    call("route", "--as", "preference", "--when", CUE, "I read tables in LibreOffice.")
    assert "LibreOffice" in akm(*command).out or "[[me#" in akm(*command).out
    assert not any(word in akm(*command, "--shared").out for word in ("LibreOffice", "[[me"))


def test_the_hook_gives_a_note_once_a_session_and_again_after_compaction(vault, lesson):
    assert [LESSON in hook(vault, "prompt", session_id=s) for s in ("s1", "s1", "s2")] == [
        True,
        False,
        True,
    ]
    assert hook(vault, "start", source="resume").startswith("akm vault: ")
    assert hook(vault, "prompt") == ""
    hook(vault, "start", source="compact")
    assert LESSON in hook(vault, "prompt")


def test_what_the_brief_gave_is_not_recalled_again(vault):
    call("route", "--as", "preference", "--when", CUE, LESSON)
    first = hook(vault, "prompt", "hermes", extra={"is_first_turn": True, "user_message": PROMPT})
    assert first.count(LESSON) == 1
    assert LESSON in hook(
        vault, "prompt", "hermes", session_id="s2", extra={"user_message": [{"text": PROMPT}]}
    )


def test_an_edit_by_hand_is_recalled_from_the_next_session_and_a_cold_cache_is_silent(
    vault, lesson
):
    shutil.rmtree(vault / ".akm")
    assert hook(vault, "prompt") == ""
    assert not (vault / ".akm").exists()
    write(vault / lesson, (vault / lesson).read_text() + f"Typed in Obsidian. {TOKEN}\n")

    hook(vault, "start")

    assert "Typed in Obsidian. [secret]" in hook(vault, "prompt")


@pytest.mark.slow
def test_a_locked_vault_holds_no_hook_up(vault, lesson):
    db = sqlite3.connect(vault / ".akm/memos.sqlite")
    db.execute("BEGIN EXCLUSIVE")
    assert hook(vault, "prompt") == ""
    assert hook(vault, "start").startswith("akm vault: ")
    db.close()
    assert "hook-failing" not in codes("audit")


@pytest.mark.parametrize("fault", ["gone", "damaged", "event"])
def test_a_fault_is_silent_and_audit_finds_its_trace(home, vault, lesson, fault):
    if fault == "damaged":
        write(vault / ".akm/memos.sqlite", b"junk" * 500)
    result = akm(
        "hook",
        "prompt",
        "--runtime",
        "codex",
        "--vault",
        home / "gone" if fault == "gone" else vault,
        stdin="{" if fault == "event" else json.dumps({"prompt": PROMPT}),
    )

    assert (result.status, result.out, result.err) == (0, "", "")
    assert "hook-failing" in codes("audit")
    hook(vault, "start")
    assert "hook-failing" not in codes("audit")


def test_a_cue_is_asked_for_set_and_kept_through_a_move(vault):
    item = call("route", "--as", "preference", "Tabs,\n```\nalways\n```")
    note = call("route", "--as", "concept", "Herons wade.")
    assert "cues set" in note["advice"][0]
    assert [(n["path"], n["item"]) for n in call("cues", "list")["notes"]] == [
        (note["path"], None),
        (item["path"], item["item"]),
    ]
    body = (vault / note["path"]).read_text().partition("\n---\n")[2]

    for address in (note["path"], f"me#^{item['item']}"):
        call("agent", "cues", "set", address, "first --> [[x]]\nline")
        call("agent", "cues", "set", address, CUE)

    assert call("cues", "list")["notes"] == []
    assert (vault / note["path"]).read_text().endswith(body)
    assert call("route", "--as", "preference", "Tabs,\n```\nalways\n```")["outcome"] == "duplicate"
    moved = call("mv", f"me#^{item['item']}", "--as", "tool")["path"]
    assert (set(recalled(PROMPT)), codes("validate")) == ({note["path"], moved}, [])
    assert error_of("cues", "set", moved, TOKEN, status=1)["code"] == "secret"
    assert error_of("agent", "cues", "fill", "--ask", "claude-code")["code"] == "usage"


def test_list_says_who_wrote_what_and_what_is_never_used(vault, lesson, monkeypatch):
    monkeypatch.setenv("HERMES_SESSION_ID", "1")
    item = call("route", "--project", "shop", "It uses pnpm.")["item"]
    old = "20-knowledge/old.md"
    add_note(vault, old)
    before = tree(vault)
    hook(vault, "prompt")
    call("show", "old")

    def listed(*options):
        return [
            (note["item"] or note["path"], note["by"], note["uses"])
            for note in call("list", *options)["notes"]
        ]

    assert listed() == [(item, "hermes", 0), (lesson, None, 1), (old, None, 1)]
    assert (
        listed("--unused")
        == listed("--by", "hermes")
        == listed("--project", "Shop")
        == [(item, "hermes", 0)]
    )
    assert listed("--since", "1", "--layer", "knowledge") == [(lesson, None, 1)]
    assert tree(vault) == before


def test_why_and_xray_know_about_recall(vault, entry_files):
    call("adapters", "install", "claude-code", "--hook")
    call("route", "--as", "concept", "Herons are counted at dawn.")
    call("route", "--as", "preference", "Metric units only.")

    [answer] = call("why", "Herons are counted at dawn", "claude-code")["runtimes"]
    parts = {part["label"]: part for part in call("xray", "claude-code")["runtimes"][0]["parts"]}

    assert "recalled when a prompt fits its own words" in answer["reason"]
    assert ("Metric units only." in parts["brief"]["text"], "recall" in parts) == (True, True)


def test_a_hook_of_the_first_release_shows_as_outdated_and_is_brought_up(home, vault):
    call("adapters", "install", "claude-code", "--hook")
    settings, ledger = home / ".claude/settings.json", home / ".local/state/akm/adapters.json"
    today = settings.read_text()
    for file in (settings, ledger):
        write(file, file.read_text().replace("hook start --runtime claude-code", "agent brief"))
    assert "adapter-outdated" in codes("audit")

    call("audit", "--fix", "--yes")

    assert json.loads(settings.read_text()) == json.loads(today)


@pytest.mark.parametrize("prompt", ["deploy it", "ship it", "배포해줘", "릴리스 하자"])
def test_a_short_prompt_that_is_a_cue_is_enough(vault, prompt):
    call(
        "route",
        "--as",
        "procedure",
        "Build, tag, then push.",
        "--when",
        "ship, deploy, 배포, 릴리스",
    )

    assert "Build, tag" in call("recall", prompt)["text"]
