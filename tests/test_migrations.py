"""What each release imported, or took from a URL, gets the standing that it would get today.

Each folder of `fixtures/format-1-imported` is a home as that release left it. Never regenerate them.
"""

import shutil
from pathlib import Path

import pytest

from akm.migrations.format_2 import SUMMARY
from tests.support.files import tree, write
from tests.support.sessions import hook, session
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
