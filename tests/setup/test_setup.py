import pytest

from tests.support.files import tree, write
from tests.support.terminal import at_terminal, call, error_of


@pytest.fixture
def lived_in(home, entry_files):
    write(home / ".hermes/memories/USER.md", "Wants dates year first.\n§\n답은 짧게 한다.")
    write(home / ".claude/settings.json", '{\r\n  "model": "own"\r\n}\r\n')
    return home


def own_files(home):
    return {name: text for name, text in tree(home).items() if not name.endswith(".lock")}


@pytest.mark.slow
def test_one_approval_sets_all_up_and_a_second_run_changes_nothing(lived_in):
    shown = at_terminal("setup", "--no-schedule", keys=[("[y/N]", "y\n")])

    assert (shown.status, shown.out.count("[y/N]")) == (0, 1)
    assert "akm undo" in shown.out
    assert "dates year first" in call("brief", "--for", "hermes")["text"]
    assert "hook prompt" in (lived_in / ".claude/settings.json").read_text()
    before = tree(lived_in)
    assert call("setup", "--no-schedule")["changes"] == []
    assert tree(lived_in) == before


def test_nothing_changes_without_approval(lived_in):
    before = tree(lived_in)
    assert any(step.startswith("import") for step in call("setup", "--dry-run")["steps"])
    assert error_of("setup")["code"] == "approval-required"
    assert tree(lived_in) == before


def test_undo_restores_every_byte(lived_in):
    before = own_files(lived_in)
    for change in reversed(call("setup", "--yes", "--no-schedule", "--leave-pointers")["changes"]):
        call("undo", change)
    assert own_files(lived_in) == before


def test_uninstall_restores_every_byte_of_the_runtimes(lived_in):
    before = own_files(lived_in)
    call("setup", "--yes", "--no-schedule", "--leave-pointers")
    call("adapters", "uninstall", "--all", "--yes")
    after = own_files(lived_in)
    assert {k: v for k, v in after.items() if not k.startswith(("akm/", ".config/"))} == before


def test_a_part_can_be_declined_and_one_that_fails_stops_no_other(lived_in):
    reply = call("setup", "--yes", "--no-hooks", "--no-import")

    assert "step-failed" in [finding["code"] for finding in reply["findings"]]  # no scheduler here
    assert "hook" not in (lived_in / ".claude/settings.json").read_text()
    assert "dates" not in call("brief")["text"]


def test_another_program_of_the_same_name_is_noticed(lived_in, monkeypatch):
    write(lived_in / "bin/akm", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(lived_in / "bin"), prepend=":")
    assert "other-akm" in [finding["code"] for finding in call("setup", "--dry-run")["findings"]]
