"""The records that the two releases wrote open whole. Never regenerate `fixtures/state`."""

import hashlib
import json
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

from akm.adapters.import_record import ImportRecord
from akm.changes.files import DISK
from tests.support.files import tree
from tests.support.terminal import AKM, akm, call

BOTH = ["first-release", "second-release"]


def lay_down(release, home):
    """Copies a release's home. The names that it made of the vault's path are made the same way."""
    shutil.copytree(
        Path(__file__).parents[1] / "fixtures/state" / release, home, dirs_exist_ok=True
    )
    root = bytes(home / "akm")
    checksum = f"{zlib.crc32(root):08x}"
    for path in home.rglob("*"):
        if path.is_file():
            text = path.read_text().replace("BY-PATH", checksum)
            path.write_text(text.replace("/HOME", str(home)).replace("/AKM", AKM))
    state = home / ".local/state/akm"
    digest = hashlib.sha256(root).hexdigest()[:20]
    (state / "imports/BY-PATH.json").rename(state / f"imports/{digest}.json")
    if (state / "vaults").exists():
        (state / "vaults/BY-PATH").rename(state / f"vaults/{checksum}")


def is_blocked_by_installed_hook(home):
    settings = json.loads((home / ".claude/settings.json").read_text())
    [group] = settings["hooks"]["PreToolUse"]
    event = json.dumps({"cwd": str(home), "tool_input": {"command": "git push --force"}})
    line = group["hooks"][0]["command"]
    answer = subprocess.run(["sh", "-c", line], input=event, capture_output=True, text=True)
    return '"deny"' in answer.stdout


def assert_has_all_records(root):
    assert [guard["state"] for guard in call("guard", "list")["guards"]] == ["approved"]
    assert "metric units" in str(call("corrections", "list")["corrections"])
    assert call("search", "herons")["results"]
    assert ImportRecord.load(DISK, root).places


@pytest.mark.parametrize("release", BOTH)
def test_no_record_counts_as_damaged(home, release):
    lay_down(release, home)
    result = akm("audit")
    assert "claude-code" in result.out
    assert "damaged" not in result.out + result.err
    assert ImportRecord.load(DISK, home / "akm").imported


@pytest.mark.parametrize("release", BOTH)
def test_uninstall_takes_out_the_whole_mcp_server(home, release):
    lay_down(release, home)
    assert "[mcp_servers.akm]" in (home / ".codex/config.toml").read_text()
    call("adapters", "uninstall", "--all", "--yes")
    assert tree(home / ".codex") == {"AGENTS.md": b"# Mine\n"}


def test_an_export_without_a_manifest_is_known_by_the_journal(home):
    lay_down("first-release", home)
    exported = home / "out/20-knowledge/concepts/never-force-push.md"
    call("route", "--into", "never-force-push", "Make a new commit.")
    call("export", "--okf", home / "out", "--yes")
    assert "Make a new commit." in exported.read_text()


def test_an_installed_tool_hook_blocks_before_and_after_the_upgrade(home):
    lay_down("second-release", home)
    assert is_blocked_by_installed_hook(home)
    assert_has_all_records(home / "akm")
    call("init")
    assert is_blocked_by_installed_hook(home)


@pytest.mark.parametrize("is_upgraded_first", [False, True])
def test_the_records_follow_a_move(home, is_upgraded_first):
    lay_down("second-release", home)
    if is_upgraded_first:
        call("list")
    (home / "akm").rename(home / "moved")
    call("init", home / "moved", "--default")
    assert_has_all_records(home / "moved")
    assert is_blocked_by_installed_hook(home)
