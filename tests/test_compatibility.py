"""What was stored with format 1 opens whole. Never regenerate `fixtures/format-1`: add a new one."""

import shutil
from pathlib import Path

import pytest

import akm
from akm.adapters.block import find_block, with_block
from tests.support.files import tree
from tests.support.terminal import AKM, call, codes, error_of


@pytest.fixture
def stored(home):
    shutil.copytree(Path(__file__).parent / "fixtures/format-1", home, dirs_exist_ok=True)
    for path in (path for path in home.rglob("*") if path.is_file()):
        path.write_text(path.read_text().replace("/HOME", str(home)).replace("/AKM", AKM))
    for entry in (home / ".claude/CLAUDE.md", home / ".codex/AGENTS.md"):  # its paths have changed
        entry.write_text(
            with_block(entry.read_text(), find_block(entry.read_text(), entry).body, entry)
        )
    return home


def test_the_vault_opens_and_takes_changes(stored):
    assert codes("validate") == []
    before = tree(stored)  # the first command has upgraded it
    assert set(codes("audit")) <= {"blind-test-due", "learn-back-open", "adapter-outdated"}
    assert call("search", "존댓말")["results"]
    [failure] = call("learn", "list")["open"]
    assert (
        error_of("learn", "close", failure["path"], "--evidence", "x", status=1)["code"]
        == "cause-unchanged"
    )
    assert tree(stored) == before
    assert call("route", "--as", "preference", "존댓말을 쓴다.")["outcome"] == "duplicate"
    assert call("route", "--as", "preference", "Metric units.")["outcome"] == "appended"


def test_a_projects_block_is_read_as_it_was_committed(stored):
    reply = call("adapters", "install", "codex", "--project-dir", stored / "shop")
    assert reply["runtimes"][0]["project"] == "shop"


def test_the_blocks_and_settings_come_out_again(stored):
    call("adapters", "uninstall", "--all")
    assert tree(stored / ".claude") == {
        "CLAUDE.md": b"# Mine\n",
        "settings.json": b'{"model": "x"}\n',
    }
    assert tree(stored / ".codex") == {"AGENTS.md": b"# Mine"}
    assert tree(stored / "shop") == {"AGENTS.md": b"# Shop\n"}


def test_the_public_api_keeps_its_names():
    assert {"AkmError", "Finding", "Receipt", "Routed", "route", "validate"} <= set(akm.__all__)
    assert all(getattr(akm, name) for name in akm.__all__)
