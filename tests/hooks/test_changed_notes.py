"""A hook gives a note as it is now, and at the moment when it is needed."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

from akm.vault.cache import database
from tests.support.files import write
from tests.support.sessions import hook, repository
from tests.support.terminal import call

MERGE = "A pull failed with `fatal: refusing to merge unrelated histories`. Clone it afresh."
HERONS = "The herons service needs a warm cache."
CUE = "deploy herons service"
FAILURE = {
    "tool_input": {"command": "git pull"},
    "error": "Exit code 128\nfatal: refusing to merge unrelated histories",
}


def save(kind, text, *options):
    return call("route", "--as", kind, *options, text)["path"]


def edit(file, old, new):
    changed, count = re.subn(old, new, file.read_text())
    assert count
    write(file, changed)


def prompt(text, *options):
    return hook("prompt", "claude-code", *options, prompt=text)


@pytest.mark.parametrize("event", ["prompt", "failure"])
def test_a_note_that_is_narrowed_by_hand_leaves_a_group_chat_at_once(vault, event):
    path = save("failure-pattern", MERGE, "--when", CUE, "--audience", "open")
    assert "afresh" in hook(event, "claude-code", "--shared", prompt=CUE, **FAILURE)

    edit(vault / path, "akmAudience: .*", "akmAudience: mine")

    assert "afresh" not in hook(event, "claude-code", "--shared", prompt=CUE, **FAILURE)
    assert "afresh" in hook(event, "claude-code", prompt=CUE, **FAILURE)


def test_an_item_comes_as_it_was_edited_and_not_once_it_is_deleted(vault):
    path = save("preference", HERONS, "--when", CUE)
    save("preference", "Metric units.")

    edit(vault / path, "warm", "cold")
    assert "cold cache" in prompt(CUE)

    edit(vault / path, "- The herons.*\n", "")
    assert prompt(CUE) == "{}"


def test_a_successor_that_is_narrowed_by_hand_is_not_given(vault):
    options = ("--topic", "Storing prices", "--audience", "open")
    save("decision", "Use integer cents.", "--when", "integer cents rounding", *options)
    later = save("decision", "Decimal columns, for JPY.", "--when", "yen", *options)
    assert "JPY" in prompt("integer cents rounding", "--shared")

    edit(vault / later, "akmAudience: .*", "akmAudience: mine")

    assert "JPY" not in prompt("integer cents rounding", "--shared")


def test_a_changed_note_is_left_out_while_the_cache_cannot_be_written(vault):
    path = save("technique", HERONS, "--when", CUE)
    edit(vault / path, "warm", "cold")

    with closing(sqlite3.connect(vault / ".akm/memos.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert prompt(CUE) == "{}"

    assert "cold cache" in prompt(CUE)


@pytest.mark.parametrize("place", ["vault", "folder", "repository"])
def test_a_changed_note_is_read_only_once(home, vault, monkeypatch, place):
    if place == "vault":
        file = vault / save("technique", HERONS, "--when", CUE)
    else:
        if place == "repository":
            repository(home / "shop")
        file = write(home / "shop/docs/herons.md", f"---\nakmWhen: {CUE}\n---\n{HERONS}\n")
        call("import", "--in-place", file.parent, "--yes")
        hook("start", "claude-code")
    edit(file, "warm", "cold")
    time.sleep(0.06)  # a file that was written within the clock's tick has no stamp yet

    given = hook("prompt", "claude-code", prompt=CUE, cwd=str(home / "shop"))

    assert ("not approved" if place == "repository" else "cold cache") in given
    monkeypatch.delattr(database, "catch_up")
    assert hook("prompt", "claude-code", prompt=CUE, cwd=str(home / "shop")) == given


def test_a_start_rebuilds_damaged_memos(vault):
    save("technique", HERONS, "--when", CUE)
    write(vault / ".akm/memos.sqlite", "junk\n")

    hook("start", "claude-code")

    assert "warm cache" in prompt(CUE)


def test_a_recalled_memo_carries_its_topic_for_the_agent_and_the_user(vault):
    save("preference", "Keep it under 50 characters.", "--topic", "Writing a commit message")

    given = prompt("write a commit message")

    assert "- Writing a commit message: Keep it under 50" in given
    assert "akm recalled: Writing a commit message: Keep it under 50" in given


def test_a_lesson_that_stood_in_the_brief_comes_at_the_first_failure(vault):
    save("failure-pattern", MERGE)
    assert "afresh" in hook("start", "claude-code", session_id="s")

    assert "afresh" in hook("failure", "claude-code", session_id="s", **FAILURE)
    assert hook("failure", "claude-code", session_id="s", **FAILURE) == "{}"
