"""A vault's records follow it when it moves, and go to no other vault."""

import json
import shutil
import subprocess

import pytest

from akm.adapters.import_record import ImportRecord
from akm.changes.files import DISK
from tests.support.files import write
from tests.support.read_only import make_read_only
from tests.support.sessions import hook, session
from tests.support.terminal import akm, call, codes, error_of, git

ALL = {"guard", "correction", "in place", "import"}


@pytest.fixture(autouse=True)
def _with_records(home, vault):
    write(home / ".claude/CLAUDE.md", "# Mine\n")
    write(home / ".claude/projects/-x/memory/tabs.md", "Always indent Makefiles with tabs.\n")
    write(home / "notes/herons.md", "Herons wade in shallow water.\n")
    call("adapters", "install", "--hook")
    call("import", "claude-code", "--yes")
    call("import", home / "notes", "--in-place", "--yes")
    call("route", "--as", "concept", "--title", "history", "Others build on the history.")
    call("guard", "add", "history", "--command", "git push *--force*", "--block")
    hook("start", "claude-code")
    hook("prompt", "claude-code", prompt="From now on use pnpm instead of npm.")


def records_of(root):
    """Names the kinds of record that a vault has."""

    def ask(*command):
        return call("--vault", root, *command)

    found = {
        "guard": ask("guard", "test", "--command", "git push --force")["decision"] == "block",
        "correction": ask("corrections", "list")["corrections"],
        "in place": ask("search", "herons")["results"],
        "import": ImportRecord.load(DISK, root).imported,
    }
    return {kind for kind, is_there in found.items() if is_there}


def tool_hook(home):
    settings = json.loads((home / ".claude/settings.json").read_text())
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def hook_blocks(home):
    event = json.dumps({"cwd": str(home), "tool_input": {"command": "git push --force"}})
    ran = subprocess.run(["sh", "-c", tool_hook(home)], input=event, capture_output=True, text=True)
    return '"deny"' in ran.stdout


def test_all_follows_a_vault_that_moves_twice(home, vault):
    for name in ("second", "third"):
        vault = vault.rename(home / name)
        assert "has moved" in akm("init", vault, "--default").err
        assert records_of(vault) == ALL
        assert hook_blocks(home)
    call("audit", "--fix", "--yes")
    assert f"--vault {vault}" in tool_hook(home)
    assert hook_blocks(home)
    assert "guard-unapproved" not in codes("audit")


def test_a_copy_beside_the_original_has_records_of_its_own(home, vault):
    copy = shutil.copytree(vault, home / "copy")
    assert "is a copy" in akm("init", copy, "--default").err
    assert records_of(copy) == set()
    call("--vault", copy, "guard", "remove", "history")
    assert records_of(vault) == ALL
    assert hook_blocks(home)


def test_a_clone_has_no_id_and_its_guards_are_only_proposed(home, vault):
    git(home, "clone", vault, "clone")
    call("init", home / "clone", "--default")
    assert [guard["state"] for guard in call("guard", "list")["guards"]] == ["proposed"]
    assert records_of(vault) == ALL


def test_nothing_that_is_written_in_the_vault_takes_its_records_away(home, vault):
    write(vault / ".akm/id.json", '{"id": "another"}')
    assert records_of(vault) == ALL
    shutil.rmtree(vault / ".akm")
    assert records_of(vault) == ALL
    moved = vault.rename(home / "moved")
    call("init", moved, "--default")
    assert records_of(moved) == ALL


def test_a_vault_that_cannot_be_written_is_followed_too(home, vault, monkeypatch):
    moved = vault.rename(home / "moved")
    make_read_only(moved, monkeypatch)
    call("init", moved, "--default")
    assert call("guard", "test", "--command", "git push --force")["decision"] == "block"


def test_a_strangers_vault_with_the_same_id_gets_nothing(home, vault):
    stranger = home / "stranger"
    (stranger / "99-system").mkdir(parents=True)
    write(stranger / ".akm/id.json", (vault / ".akm/id.json").read_text())
    assert records_of(stranger) == set()

    unmounted = vault.rename(home / "unmounted")
    assert error_of("init", stranger)["code"] == "approval-required"
    assert error_of("init", stranger, "--default")["code"] == "approval-required"
    unmounted.rename(vault)

    call("init", stranger)
    assert records_of(stranger) == set()
    assert records_of(vault) == ALL
    assert hook_blocks(home)


def test_a_vault_with_no_id_and_other_notes_is_not_taken_for_the_one_that_is_gone(home, vault):
    shutil.rmtree(vault)
    (home / "other/99-system").mkdir(parents=True)
    call("init", home / "other", "--default")
    assert records_of(home / "other") == set()


def test_a_new_vault_in_the_old_place_leaves_the_records_to_the_one_that_moved(home, vault):
    moved = vault.rename(home / "moved")
    call("init", vault, "--yes")
    assert records_of(vault) == set()
    call("init", moved, "--yes")
    assert records_of(moved) == ALL
    assert records_of(vault) == set()


def test_an_agent_cannot_undo_the_move_of_the_guards(home, vault):
    change = call("init", vault.rename(home / "moved"), "--default")["change"]
    with session("claude-code"):
        assert error_of("undo", change, "--yes", status=1)["code"] == "user-only"
