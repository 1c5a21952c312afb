"""What each release imported, or took from a URL, gets the standing that it would get today.

Each folder of `fixtures/format-1-imported` is a home as that release left it. Never regenerate them.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from akm.migrations.format_2 import SUMMARY
from tests.support.files import add_note, tree, write
from tests.support.sessions import hook, repository, session
from tests.support.terminal import akm, call, codes, error_of


@pytest.fixture(params=["first-release", "second-release"])
def stored(home, request):
    fixture = Path(__file__).parent / "fixtures/format-1-imported" / request.param
    shutil.copytree(fixture, home, dirs_exist_ok=True)
    write(home / ".config/akm/config.toml", f'default = "{home}/akm"\n')
    return home


def knowing(word):
    names = ("claude-code", "hermes", "hermes:home", "hermes:office")
    return [name for name in names if call("search", word, "--for", name)["results"]]


def test_the_first_command_upgrades_in_one_change_that_says_what_it_did(stored):
    said = akm("list").err

    [change] = call("undo", "--list")["changes"]
    assert change["summary"] in said
    assert "2 notes kept to hermes:home;" in said
    assert knowing("Borealis") == knowing("Alder") == ["hermes:home"]
    assert knowing("bullet") == ["hermes:office"]
    assert knowing("answers") == ["hermes:home", "hermes:office"]
    assert len(knowing("Makefiles")) == len(knowing("metric")) == 4
    assert "Borealis" in call("brief", "--for", "hermes:home")["text"]
    for_all = call("brief")["text"] + str(tree(stored / "akm/40-memory"))
    assert [word for word in ("Borealis", "quokka", "wombat", "metric") if word in for_all] == [
        "metric"
    ]
    assert codes("validate") == []


def test_a_hook_upgrades_before_it_tells_anything(stored):
    with session("claude-code"):
        told = hook("start", "claude-code")
    assert ("metric" in told, "Borealis" in told, "quokka" in told) == (True, False, False)


def test_undo_takes_it_back_to_the_byte_until_init_is_run(stored):
    before = tree(stored / "akm")
    assert call("route", "--as", "preference", "Dry.", "--dry-run")["dry_run"]
    assert tree(stored / "akm") == before
    [change] = call("undo", "--list")["changes"]
    assert change["summary"].startswith(SUMMARY)

    call("undo", change["change"])
    call("list")
    assert tree(stored / "akm") == before

    call("init", stored / "akm")
    assert knowing("Borealis") == ["hermes:home"]


def test_an_agent_is_not_given_a_vault_that_could_not_be_upgraded(stored):
    write(stored / "akm/.akm", "A file, so that no journal can be begun.")

    assert error_of("agent", "brief")["code"] == "upgrade-needed"
    assert "could not be upgraded" in akm("list").err


def as_format_1(vault):
    settings = vault / "99-system/akm.toml"
    write(settings, settings.read_text().replace("format = 2", "format = 1"))


def test_a_project_that_an_import_knew_by_name_is_tied_to_its_folder(home, vault, monkeypatch):
    own = repository(home / "src/shop", "git@example.com:me/shop.git")
    namesake = repository(home / "clones/shop", "git@example.com:them/shop.git")
    write(home / ".claude.json", json.dumps({"projects": {str(own): {}}}))
    memory = home / ".claude/projects" / re.sub(r"\W|_", "-", str(own)) / "memory/db.md"
    write(memory, "Staging listens on port 5544.\n")
    add_note(
        vault,
        "30-context/projects/shop/staging.md",
        "Staging listens on port 5544.",
        akmProject="shop",
        title="Staging",
        akmOrigins=json.dumps([f"claude-code: {memory}"]),
    )
    as_format_1(vault)

    def brief_in(folder):
        monkeypatch.chdir(folder)
        return call("brief", "--for", "claude-code")["text"]

    assert "5544" in brief_in(own)
    assert "5544" not in brief_in(namesake)


def test_a_long_list_moves_whole_with_what_governs_its_items(home, vault):
    imported = "<!-- 2026-01-05 by:hermes imported -->"
    lines = [f"- Likes tea number {n}. {imported} ^aaaaa{n}" for n in range(4)]
    own = "- Use metric units. <!-- 2026-01-05 --> ^bbbbbb"
    body = "\n".join([*lines, own, "", "## Never", "", f"- Serve coffee. {imported} ^cccccc"])
    add_note(vault, "30-context/users/me.md", body)
    as_format_1(vault)

    notes = call("list")["notes"]

    kept = {note["description"] for note in notes if note["audience"] == "hermes"}
    assert kept == {*(f"Likes tea number {n}." for n in range(4)), "Never: Serve coffee."}
    assert [note["description"] for note in notes if note["audience"] == "mine"] == [
        "Use metric units."
    ]
