import shutil

import pytest

from tests.support.files import write
from tests.support.terminal import akm, call, error_of


def test_the_door_files_and_finds(vault):
    filed = call("agent", "route", "--vault", vault, "--as", "concept", "Herons wade.")
    assert call("agent", "search", "heron")["results"][0]["path"] == filed["path"]
    assert "Herons wade." in call("agent", "show", filed["path"])["text"]
    assert call("agent", "validate")["findings"] == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["adapters", "uninstall"],
        ["init"],
        ["undo", "--list"],
        ["route", "--file", "private.md"],
        ["route", "--file=private.md"],
        ["route", "--batch", "private.md"],
        ["route", "text", "--ask", "claude-code"],
        ["validate", "--split-index", "--yes"],
        ["validate", "--accept", "secret", "--reason", "x"],
    ],
)
def test_the_door_has_no_way_out_of_the_vault(home, vault, arguments):
    write(home / "private.md", '{"text": "private"}')
    assert error_of("agent", *arguments)["code"] == "usage"


@pytest.mark.parametrize("note", ["../private.md", "{home}/private.md", "link", ".git/config"])
def test_show_reads_nothing_outside_the_notes(home, vault, note):
    (vault / "20-knowledge/link.md").symlink_to(write(home / "private.md", "top secret"))
    result = akm("agent", "show", note.format(home=home))
    assert result.status == 2
    assert "top secret" not in result.out


def test_the_door_opens_only_on_registered_vaults(home, vault):
    shutil.copytree(vault, home / "copy")
    assert error_of("agent", "brief", "--vault", home / "copy")["code"] == "vault-not-registered"
    assert call("brief", "--vault", home / "copy")["vault"] == str(home / "copy")
