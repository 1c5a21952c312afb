"""akm removes or replaces only what it can prove that it wrote."""

import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.files import PROCEDURE, add_note, tree, write
from tests.support.terminal import akm, call, error_of


def test_an_export_around_the_vault_is_refused(home, vault):
    before = tree(home)
    assert error_of("export", "--okf", home, "--yes")["code"] == "usage"
    assert tree(home) == before


def test_an_export_replaces_its_own_files_and_names_an_edited_one(home, vault):
    notes = [add_note(vault, f"20-knowledge/{name}.md") for name in "abc"]
    call("export", "--okf", "out")
    edited = write(home / "out/20-knowledge/a.md", "Mine now.")
    assert error_of("export", "--okf", "out", "--yes", status=1)["code"] == "exists"
    for note in notes[:2]:
        note.unlink()

    [finding] = call("export", "--okf", "out", "--yes")["findings"]

    assert (finding["path"], edited.read_text()) == (str(edited), "Mine now.")
    assert sorted(tree(home / "out/20-knowledge")) == ["a.md", "c.md", "index.md"]


def test_a_bundle_with_no_list_is_known_from_the_journal(home, vault):
    note = add_note(vault, "20-knowledge/a.md")
    call("export", "--okf", "out")
    (home / "out/.akm-export.json").unlink()
    note.unlink()
    call("export", "--okf", "out", "--yes")
    assert not (home / "out/20-knowledge").exists()


def test_a_forged_list_reaches_nothing_outside_the_bundle(home, vault):
    call("export", "--okf", "out")
    listed = json.loads((home / "out/.akm-export.json").read_text())
    victim = shutil.copy(home / "out/index.md", home / "victim.md")
    forged = dict.fromkeys(["../victim.md", str(victim)], listed["index.md"])
    write(home / "out/.akm-export.json", json.dumps(listed | forged))
    call("export", "--okf", "out", "--yes")
    assert victim.exists()


PLACES = ["index.md", "mine.md", "20-knowledge/a.md", "20-knowledge/b.md", "20-knowledge/index.md"]


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(["write", "note", "export"]), st.sampled_from(PLACES)), max_size=9
    )
)
def test_an_export_never_removes_or_replaces_a_file_that_it_did_not_write(home, vault, steps):
    shutil.rmtree(home / "out", ignore_errors=True)
    mine = {}
    for number, (action, place) in enumerate([("export", ""), *steps, ("export", "")]):
        if action == "write":
            mine[place] = f"---\nokf_version: '0.1'\n---\nMine {number}."
            write(home / "out" / place, mine[place])
        elif action == "note":
            note = vault / "20-knowledge" / os.path.basename(place)
            note.unlink() if note.exists() else write(note, f"Note {number}.")
        else:
            assert akm("export", "--okf", "out", "--yes").status in (0, 1)
            assert {place: (home / "out" / place).read_text() for place in mine} == mine


@pytest.mark.parametrize(
    "command",
    [
        ("skills", "sync", "--yes"),
        ("skills", "sync", "release", "--remove", "--yes"),
        ("archive", "release"),
        ("adapters", "uninstall", "--all", "--yes"),
    ],
)
def test_a_skill_that_the_user_added_to_is_theirs(home, vault, entry_files, command):
    call("route", "--as", "workflow", "--title", "release", PROCEDURE)
    call("verify", "release", "--verdict", "pass", "--evidence", "Ran it.")
    call("skills", "sync", "--yes")
    skill = home / ".claude/skills/release/SKILL.md"
    text = write(skill, skill.read_text() + "\nAlso tell the team.\n").read_text()
    call(*command)
    assert skill.read_text() == text


def test_a_unit_of_the_users_with_akms_name_stays(home, vault):
    unit = write(
        home / ".config/systemd/user/akm-audit.service", "[Service]\nExecStart=/bin/mine\n"
    )
    assert error_of("schedule", "remove", "--with", "systemd")["code"] == "exists"
    assert unit.exists()


def test_attachments_stay_out_of_the_journal_and_still_undo_both_ways(home, vault):
    picture = os.urandom(2 << 20)
    write(home / "notes/a.md", "![[p.jpg]]")
    write(home / "notes/p.jpg", picture)
    before = tree(vault)

    change = call("import", "notes", "--yes")["change"]

    assert sum(map(len, tree(home / ".local/state/akm/journal").values())) < 100_000
    shutil.rmtree(home / "notes")
    undone = call("undo", change)["change"]
    assert tree(vault) == before
    call("undo", undone)
    assert (vault / "10-sources/attachments/p.jpg").read_bytes() == picture
