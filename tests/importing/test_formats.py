"""With no model, import goes by each runtime's own format."""

from tests.support.files import write
from tests.support.terminal import call, codes

TASK_GROUP = """# Task Group: Kiln firmware build

scope: building the kiln controller firmware
applies_to: cwd={folder} and its siblings; reuse_rule=reuse only in this checkout

## Task 1: Build the firmware, partial

### rollout_summary_files

- rollout_summaries/2026-01-05-kiln_build.md (updated_at=2026-01-05T11:00:00+00:00)

### keywords

- kiln, firmware, linker script

## User preferences

- since the last run was stopped halfway, do not assume that the board is flashed [Task 1]

## Failures and how to do differently

- Symptom: the link step fails. Cause: the linker script is for the old board [Task 1]
- Symptom: flashing hangs. Cause: the serial monitor holds the port [Task 1]
"""
SESSION = """# Session: 2026-01-05 09:30:00 UTC

- **Session Key**: agent:main:main

## Learned Patterns

- **fetch**: the server answered 503 and the reply was cut o... → worked on the second try
"""


def filed(reply):
    return [entry for entry in reply["entries"] if entry["outcome"] == "filed"]


def test_a_task_group_of_codex_keeps_its_folder_and_loses_its_bookkeeping(home, vault, monkeypatch):
    (home / "kiln").mkdir()
    write(home / ".codex/memories/MEMORY.md", TASK_GROUP.format(folder=home / "kiln"))
    summary = "v1\n\n## What's in Memory\n\n### kiln\n\n- Firmware build: kiln, linker script\n"
    write(home / ".codex/memories/memory_summary.md", summary)

    _, failures = filed(call("import", "--yes"))

    assert failures["layer"] == "evaluation"
    assert "Kiln firmware build: Failures" in (vault / failures["path"]).read_text()
    assert "board is flashed" not in call("brief")["text"]
    monkeypatch.chdir(home / "kiln")
    assert "board is flashed" in call("brief")["text"]


def test_a_saved_session_of_openclaw_becomes_no_note(home, vault, entry_files):
    write(home / ".openclaw/workspace/memory/2026-01-05-0930.md", SESSION)

    entries = call("import", "--yes")["entries"]

    assert {entry["reason"] for entry in entries} == {"it is the runtime's own bookkeeping"}


def test_no_word_in_a_rule_has_it_skipped(home, vault, entry_files):
    rule = "- 2025-03-02 — 작업 중에는 알림을 보내지 않는 것을 원칙으로 한다."
    write(home / ".hermes/memories/USER.md", f"# 선호\n\n{rule}\n")

    call("import", "hermes", "--yes")

    assert "알림" in call("brief", "--for", "hermes")["text"]


def test_what_was_archived_does_not_come_back_from_a_second_runtime(home, vault, entry_files):
    fact = "The user lives in Lisbon near the river."
    write(home / ".hermes/memories/USER.md", fact)
    [entry] = filed(call("import", "--yes"))
    item = (vault / entry["path"]).read_text().rpartition("^")[2].strip()
    call("archive", f"{entry['path']}#^{item}")
    write(home / ".gemini/GEMINI.md", f"## Gemini Added Memories\n- {fact}\n")

    again = call("import", "gemini", "--yes")

    assert [entry["reason"] for entry in again["entries"]] == ["its text is in the archive"]
    assert "memory-new" not in codes("audit")
    assert filed(call("import", "gemini", "--yes", "--take", again["entries"][0]["id"]))
