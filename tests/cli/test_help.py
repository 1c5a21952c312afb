"""Finding the right command: the two pages of help, and what is said to a word that is none."""

import re
import subprocess
import sys

import pytest

from akm.commands import NAMES
from tests.support.terminal import akm, error_of


def listed_in(page):
    return re.findall(r"^  ([a-z-]+)  +[A-Z]", page.partition("Options:")[2], re.MULTILINE)


def commands_in(*arguments):
    return [name for name in listed_in(akm(*arguments).out) if not name.startswith("-")]


def test_the_first_page_has_the_everyday_commands_and_says_how_to_see_the_rest(home):
    everyday = commands_in("--help")
    assert {"setup", "route", "search", "review", "undo"} <= set(everyday)
    assert len(everyday) <= 14
    assert "`akm --help-all`" in akm("--help").out
    assert commands_in("--help-all") == list(NAMES)


def test_the_first_page_loads_no_heavy_library(home):
    script = "import sys; from akm.cli.main import run; run(['--help']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    modules = set(ran.stdout.splitlines()[-1].split())
    assert "akm.commands" in modules
    assert modules & {"networkx", "git", "jsonschema", "rich", "mcp", "jinja2", "chardet"} == set()


@pytest.mark.parametrize(
    ("words", "suggestion"),
    [
        ("add", "`akm route TEXT`"),
        ("remember", "`akm route TEXT`"),
        ("remeber", "`akm route TEXT`"),
        ("save", "`akm route TEXT`"),
        ("rm", "`akm archive NOTE`"),
        ("delete", "`akm archive NOTE`"),
        ("edit", "`akm route TEXT --supersedes NOTE`"),
        ("ls", "`akm list`"),
        ("find", "`akm search WORDS`"),
        ("cat", "`akm show NOTE`"),
        ("install", "`akm setup`"),
        ("serach", "Did you mean `akm search`?"),
        ("Status", "Did you mean `akm status`?"),
        ("agent add", "`akm agent route TEXT`"),
        ("agent serach", "Did you mean `akm agent search`?"),
        ("agent pin", "`akm agent route TEXT --pin`"),
        ("agent rm", "ask the user to run `akm archive NOTE`"),
        ("agent sync", "`akm sync` is for the user alone"),
        ("guard rm", "Did you mean `akm guard remove`?"),
        ("adapters instal", "Did you mean `akm adapters install`?"),
        ("agent guard approve", "Use one of: add, list, test."),
    ],
)
def test_a_word_that_people_try_is_an_error_that_names_the_command(home, words, suggestion):
    error = error_of(*words.split(), "something")
    assert error["code"] == "usage"
    assert f"There is no command `akm {words}`." in error["message"]
    assert suggestion in error["message"]


def test_a_word_like_no_command_gets_no_guess(home):
    assert error_of("xyzzy")["message"] == "There is no command `akm xyzzy`. See `akm --help`."
