import json

from tests.support.files import tree, write
from tests.support.terminal import at_terminal, call, codes, error_of


def route(kind, text):
    return call("route", "--as", kind, text)


def test_undo_restores_every_byte_and_can_be_undone(vault):
    before = tree(vault)
    change = route("preference", "Tabs.")["change"]
    after = tree(vault)

    undone = call("undo", change)

    assert tree(vault) == before
    assert error_of("undo", change, status=1)["code"] == "already-undone"
    call("undo", undone["change"])
    assert tree(vault) == after


def test_undo_keeps_the_lines_that_others_added_since(vault):
    first = [route("preference", "Tabs everywhere."), route("concept", "Herons wade.")]
    route("preference", "Short answers.")
    route("concept", "Egrets are white.")

    for reply in first:
        call("undo", reply["change"])

    everything = b"".join(tree(vault).values()).decode()
    assert "Tabs" not in everything
    assert "herons" not in everything.lower()
    assert everything.count("Short answers.") == 2
    assert everything.count("[[egrets-are-white]]") == 2
    assert codes("validate") == []


def test_undo_refuses_where_its_own_text_was_edited(vault):
    for reply in (route("concept", "Herons wade."), route("preference", "Herons only.")):
        note = vault / reply["path"]
        note.write_text(note.read_text().replace("Herons", "Storks"))
        before = tree(vault)
        assert error_of("undo", reply["change"], status=1)["code"] == "edited-since"
        assert tree(vault) == before


def test_bare_undo_needs_a_terminal_and_confirms_its_target(vault):
    reply = route("concept", "Herons wade.")
    assert error_of("undo", "--yes")["code"] == "approval-required"
    assert call("undo", "--list")["changes"][0]["change"] == reply["change"]

    result = at_terminal("undo", keys=[("[y/N]", "y\n")])

    assert "herons-wade" in result.out
    assert not (vault / reply["path"]).exists()


def test_a_forged_journal_cannot_reach_outside_the_vault(home, vault):
    victim = write(home / "victim.md", "precious")
    change = route("concept", "Herons wade.")["change"]
    [file] = (vault / ".akm/journal").glob("*.json")
    record = json.loads(file.read_text())
    for path in ("../victim.md", "../new.md", str(victim), ".git/hooks/pre-commit"):
        record["patches"] = [[path, "x", None, 0, "ZXZpbA==", ""]]
        file.write_text(json.dumps(record))
        write(vault / ".akm/journal/pending", json.dumps(record))

        assert error_of("undo", change)["code"] == "change-not-found"
    assert victim.read_text() == "precious"
    assert not (home / "new.md").exists()
    assert not (vault / ".git/hooks/pre-commit").exists()


def test_undo_refuses_what_a_later_change_rests_on(vault):
    filed = route("concept", "Herons wade.")
    call("mv", filed["path"], "--pin")
    for change in (filed["change"], call("undo", "--list")["changes"][-1]["change"]):
        assert error_of("undo", change, status=1)["code"] == "edited-since"
