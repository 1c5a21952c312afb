import codecs
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from akm.adapters.block import BrokenBlockError, find_block, with_block, without_block
from tests.support.files import tree, write
from tests.support.terminal import AKM, akm, call, error_of

BEGIN, END = "<!-- akm:begin v1 sha=00000000 -->", "<!-- akm:end -->"


def status(*names):
    return call("adapters", "status", *names)["runtimes"]


def test_every_present_runtime_gets_one_block_and_gives_it_back(home, vault, entry_files):
    before = tree(home)

    reports = call("adapters", "install", "--allow", "--hook", "--mcp")["runtimes"]

    assert [r["runtime"] for r in reports if r["installed"]] == list(entry_files)
    assert {r["root"] for r in reports} == {str(vault)}
    assert [r["loads"] for r in reports] == ["yes", "yes", "yes", "not_checked", "yes"]
    assert call("adapters", "install")["change"] is None
    call("adapters", "uninstall")
    assert tree(home) == before
    assert not (home / ".codex/rules").exists()


@pytest.mark.parametrize(
    "original",
    [
        b"no final newline",
        b"one\r\ntwo\r\n",
        codecs.BOM_UTF8 + "규칙\r\n없음".encode(),
        b"mixed\r\nends\nhere\r\n\n\n",
        b"",
        b"a stray \xff byte\n",
        "# 규칙\n존댓말을 쓴다\n".encode("cp949"),
        "# Rules\n".encode("utf-16"),
        b"```\nan open fence\n",
        f"```\n{BEGIN}\n```\n".encode(),
    ],
)
def test_install_twice_then_uninstall_gives_the_same_bytes(home, vault, original):
    entry = write(home / ".claude/CLAUDE.md", original)

    call("adapters", "install")
    call("adapters", "install")

    text = entry.read_bytes().decode("utf-16" if b"\0" in original else "latin-1")
    assert len(re.findall(rf"^{END}\r?$", text, re.MULTILINE)) == 1
    assert (b"\r\n" in original) or "\r" not in text
    call("adapters", "uninstall")
    assert entry.read_bytes() == original


PIECES = ["a", " ", "\n", "\r\n", "\r", "---", "```", "# 한", "<!--", "-->", BEGIN, END]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_adding_then_removing_a_block_is_the_identity(raw, at_top):
    path = Path("AGENTS.md")
    try:
        if find_block(raw, path):
            return
    except BrokenBlockError:
        return
    installed = with_block(raw, "one\ntwo", path, at_top=at_top)
    assert find_block(installed, path).body == "one\ntwo"
    assert without_block(installed, path) == raw


def test_a_file_that_akm_created_is_gone_afterwards(home, vault):
    call("adapters", "install", "codex", "--allow")
    call("adapters", "uninstall", "codex")
    assert not (home / ".codex").exists()


def test_a_symlink_and_its_mode_survive(home, vault):
    target = write(home / "dotfiles/claude.md", "mine\n")
    target.chmod(0o640)
    link = home / ".claude/CLAUDE.md"
    link.parent.mkdir()
    link.symlink_to(target)

    call("adapters", "install")

    assert link.is_symlink()
    assert END in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("text", "line"),
    [(f"a\n{BEGIN}\nb\n", 2), (f"{END}\n{BEGIN}\n", 1), (f"{BEGIN}\n{END}\n{BEGIN}\n{END}\n", 3)],
)
@pytest.mark.parametrize("action", ["install", "uninstall"])
def test_broken_markers_are_refused_by_file_and_line(home, vault, entry_files, text, line, action):
    write(entry_files["codex"], text)
    before = tree(home)
    assert f"AGENTS.md:{line}:" in error_of("adapters", action, "--yes")["message"]
    assert tree(home) == before


def test_an_edit_inside_the_block_is_shown_and_kept_until_approved(vault, entry_files):
    entry = entry_files["codex"]
    call("adapters", "install")
    entry.write_text(entry.read_text().replace(END, f"- My own rule.\n{END}"))

    error = error_of("adapters", "install")

    assert error["code"] == "approval-required"
    assert "My own rule." in error["message"]
    assert error_of("adapters", "uninstall")["code"] == "approval-required"
    assert "-- My own rule." in call("adapters", "install", "--dry-run")["diff"]
    assert "My own rule." in entry.read_text()
    call("adapters", "install", "--yes")
    assert "My own rule." not in entry.read_text()


def test_the_first_original_is_kept_and_switching_roots_needs_approval(home, vault):
    write(home / ".claude/CLAUDE.md", "the very first\n")
    call("adapters", "install")
    shutil.move(vault, home / "moved")
    call("init", home / "moved", "--default")

    assert error_of("adapters", "install")["code"] == "approval-required"
    for number in range(14):
        call("adapters", "install", "--yes", "--project", f"p{number}")

    [folder] = (home / ".local/state/akm/backups").glob("CLAUDE.md-*")
    assert (folder / "original").read_text() == "the very first\n"
    assert len(list(folder.glob("before-*"))) == 10
    assert all(path.stat().st_mode & 0o077 == 0 for path in (folder, *folder.iterdir()))


def test_codex_gets_the_block_in_the_override_that_it_reads(home, vault, entry_files):
    call("adapters", "install", "codex")
    override = write(home / ".codex/AGENTS.override.md", "An override.\n")
    assert status("codex")[0]["loads"] == "no"

    call("adapters", "install", "codex")

    assert END in override.read_text()
    assert END not in entry_files["codex"].read_text()
    assert status("codex")[0]["loads"] == "yes"


def test_no_claude_md_appears_that_would_hide_agents_md(home, vault):
    agents = write(home / "shop/AGENTS.md", "Project rules.\n")

    call(
        "adapters",
        "install",
        "claude-code",
        "codex",
        "--project-dir",
        agents.parent,
        "--project",
        "shop",
    )

    assert list(tree(agents.parent)) == ["AGENTS.md"]
    assert agents.read_text().count(END) == 1
    assert str(home) not in agents.read_text()
    assert AKM not in agents.read_text()
    call("adapters", "uninstall", "codex", "--project-dir", agents.parent)
    assert END in agents.read_text()
    call("adapters", "uninstall", "--all")
    assert agents.read_text() == "Project rules.\n"


def test_codex_counts_bytes_and_the_block_lands_where_it_loads(home, vault, entry_files):
    agents = write(home / "shop/AGENTS.md", "가" * 11_000)

    reply = call("adapters", "install", "codex", "--project-dir", agents.parent)

    assert agents.read_text().startswith("<!-- akm:begin")
    assert reply["runtimes"][0]["loads"] == "yes"
    assert "over-budget" in [finding["code"] for finding in reply["findings"]]
    call("adapters", "uninstall", "--project-dir", agents.parent)
    assert agents.read_text() == "가" * 11_000


@pytest.mark.parametrize(
    ("name", "variable", "default", "entry"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude", "CLAUDE.md"),
        ("codex", "CODEX_HOME", ".codex", "AGENTS.md"),
        ("hermes", "HERMES_HOME", ".hermes", "SOUL.md"),
    ],
)
def test_a_home_variable_is_used_unless_it_is_empty(
    home, vault, monkeypatch, name, variable, default, entry
):
    elsewhere = write(home / "elsewhere" / entry, "mine\n")
    monkeypatch.setenv(variable, str(elsewhere.parent))
    call("adapters", "install", name)
    assert END in elsewhere.read_text()
    assert not (home / default).exists()

    monkeypatch.setenv(variable, "")
    usual = write(home / default / entry, "mine\n")
    call("adapters", "install", name)
    assert END in usual.read_text()


@pytest.mark.parametrize(("name", "folder"), [("hermes", ".hermes"), ("openclaw", ".openclaw")])
def test_a_runtime_that_has_not_run_yet_keeps_its_defaults(home, vault, name, folder):
    (home / folder).mkdir()
    [finding] = call("adapters", "install", name, status=1)["findings"]
    assert "start it once" in finding["message"]
    assert tree(home / folder) == {}


def test_every_profile_and_workspace_gets_a_block(home, vault, entry_files):
    write(home / ".hermes/profiles/work/SOUL.md", "At work.\n")
    write(home / ".openclaw/openclaw.json", '{ // mine\n $include: "./agents.json5" }')
    write(
        home / ".openclaw/agents.json5", "{agents: {entries: {main: {workspace: '~/w'}, ops: {}}}}"
    )
    paths = [write(home / name / "AGENTS.md", "x\n") for name in ("w", ".openclaw/workspace-ops")]

    reports = call("adapters", "install", "hermes", "openclaw")["runtimes"]

    assert [r["instance"] for r in reports] == [None, "work", None, "ops"]
    assert all(END in path.read_text() for path in paths)
    call("adapters", "install", "hermes:work", "--project", "shop")
    assert "--project shop" in (home / ".hermes/profiles/work/SOUL.md").read_text()
    assert "--project shop" not in entry_files["hermes"].read_text()


@pytest.mark.parametrize("root", [".aside/u/1", ".aside/u/0/agents/main"])
def test_aside_gets_short_pointers_under_either_layout(home, vault, root):
    entry = write(home / root / "AGENTS.md", "mine\n")
    memory = write(home / root / "memory/MEMORY.md", "briefing\n")
    write(home / root / "memory/agent/style.md", "terse\n")
    before = tree(home)

    call("adapters", "install")

    assert "ROUTER.md" in entry.read_text()
    assert str(vault) in memory.read_text()
    assert len(memory.read_text()) < 300
    assert not (home / root / "memory/USER.md").exists()
    call("adapters", "uninstall")
    assert tree(home) == before


def test_hermes_loads_a_vault_named_system_and_drops_a_joined_emoji(home, entry_files):
    call("init", home / "knowledge-system")
    assert call("adapters", "install", "hermes")["runtimes"][0]["loads"] == "yes"
    entry_files["hermes"].write_text("가족 👨‍👩‍👧\n" + entry_files["hermes"].read_text())
    assert "drops the whole file" in status("hermes")[0]["reason"]


def test_openclaw_refuses_a_hard_link(home, vault, entry_files):
    call("adapters", "install", "openclaw")
    os.link(entry_files["openclaw"], home / "copy.md")
    assert status("openclaw")[0]["loads"] == "no"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_block_is_short_and_names_only_commands_that_exist(home, language):
    call("init", home / "my vault", "--lang", language)
    block = call("adapters", "print")["block"]

    usual = block.replace(AKM, "/Users/someone/.local/bin/akm").replace(str(home), "/Users/someone")
    assert len(usual) <= 1200
    assert ("볼트" in block) == (language == "ko")
    commands = re.findall(r"`\S+ (agent [a-z ]+) --vault '[^']+my vault'", block)
    assert commands == ["agent brief", "agent recall", "agent route", "agent learn open"]
    assert [akm(*command.split(), "--help").status for command in commands] == [0, 0, 0, 0]


SNIPPET = """## AKM 지식 시스템

지식 시스템 루트: `{root}` (AKM)

- 시작할 때 `99-system/INDEX.md`와 `40-memory/`를 읽는다.
- 저장하기 전에 `99-system/ROUTER.md`로 분류한다.
- 금요일에는 배포하지 않는다.
"""


def test_a_pasted_snippet_is_replaced_on_approval_and_restored(home, vault):
    original = f"# Mine\n\n{SNIPPET.format(root=vault)}\n## Other\n\nMore.\n"
    entry = write(home / ".claude/CLAUDE.md", original)

    assert error_of("adapters", "install")["code"] == "approval-required"
    call("adapters", "install", "--yes")

    assert "지식 시스템 루트" not in entry.read_text()
    assert "- 금요일에는 배포하지 않는다.\n\n## Other" in entry.read_text()
    assert error_of("adapters", "uninstall", "--all")["code"] == "approval-required"
    call("adapters", "uninstall", "--all", "--yes")
    assert entry.read_text() == original


def test_a_runtime_of_the_users_own(home, vault):
    definition = 'home = "~/.gemini"\nentry = "GEMINI.md"\n'
    file = write(home / ".config/akm/runtimes/gemini.toml", definition)
    entry = write(home / ".gemini/GEMINI.md", "mine\n")

    assert call("adapters", "install")["runtimes"][0]["runtime"] == "gemini"
    assert END in entry.read_text()

    file.write_text(f'{definition}[pointer]\nlearn_back = " "\n')
    assert "pointer.learn_back is empty" in error_of("adapters", "install")["message"]
