import subprocess

import pytest

from tests.support.files import TOKEN, add_note, tree, write
from tests.support.machines import converge
from tests.support.terminal import call, codes, error_of, git
from tests.support.verdicts import judge_notes


@pytest.mark.slow
def test_two_machines_that_both_filed_never_conflict(machines):
    for number, machine in enumerate(machines):
        machine("route", "--as", "preference", f"Taste {number}.")
        machine("route", "--as", "memory", f"Rule {number}.")
        machine("route", "--as", ["run", "tool"][number], f"Only on machine {number}.")
        machine("route", "--as", "failure-pattern", "--title", "Same title", f"Failure {number}.")
        machine(
            "mv", machine("route", "--as", "concept", f"Fact {number}.")["path"], "--as", "entity"
        )
        machine("audit", "--record")
        add_note(machine.root, f"20-knowledge/by-hand-{number}.md")
    rule = machines[0]("route", "--as", "memory", "An old rule.")["item"]
    machines[0]("archive", f"operating-rules#^{rule}")

    found, text = converge(*machines)

    brief = machines[1]("brief")["text"]
    assert (found, codes("validate")) == ([], [])
    assert all(f"{word} {number}." in brief for word in ("Taste", "Rule") for number in (0, 1))
    assert "Failure 0." in brief
    assert "Failure 1." in brief
    assert "- An old rule." not in brief
    assert text.count("- entity: Fact") == 2
    assert "[[same-title-2]]" in text


def test_the_judgements_of_two_machines_are_joined(machines):
    for number, machine in enumerate(machines):
        machine("route", "--as", "preference", f"Freeze {number} for now.")
        judge_notes({"Freeze": {"until": "2021-03-01"}}, "--vault", machine.root)

    assert converge(*machines)[0] == []

    assert len(machines[0]("review", "--kind", "stale")["items"]) == 2
    assert machines[1]("reflect", "--tasks")["tasks"] == []


def test_edits_to_different_parts_of_a_note_merge(machines):
    path = "50-procedures/workflows/release-the-shop.md"
    machines[0].edit(path, "Run the tests.", "Run all tests.")
    machines[0]("verify", path, "--verdict", "pass", "--evidence", "Ran it.")
    machines[1].edit(path, "the new version", "the newest version")
    assert converge(*machines)[0] == []
    assert all(
        words in (machines[0].root / path).read_text()
        for words in ("all tests", "newest", "reviewed")
    )


@pytest.mark.parametrize(
    "path", ["50-procedures/workflows/release-the-shop.md", "40-memory/operating-rules.md"]
)
def test_a_true_conflict_keeps_both_versions(machines, path):
    for number, machine in enumerate(machines):
        machine.edit(path, "the tests", f"suite {number}")
        machine.edit(path, "old rule", f"suite {number}")
    found, text = converge(*machines)
    assert [finding["code"] for finding in found] == codes("validate") == ["conflict-copy"]
    assert "suite 0" in text
    assert "suite 1" in text


def test_an_edit_survives_a_deletion(machines):
    path = "50-procedures/workflows/release-the-shop.md"
    (machines[0].root / path).unlink()
    machines[1].edit(path, "the tests", "everything")
    assert "Run everything." in converge(*machines)[1]


def test_a_secret_in_any_outgoing_commit_stops_the_push(machines, remote):
    first, shared = machines[0], git(remote, "rev-parse", "main")
    note = add_note(first.root, "20-knowledge/leak.md", TOKEN)
    assert first("sync", status=1)["findings"][0]["code"] == "secret"
    for text in (TOKEN, "In the password manager."):
        note.write_text(note.read_text().replace(TOKEN, text))
        git(first.root, "add", ".")
        git(first.root, "commit", "-m", "by hand")

    [finding] = first("sync", status=1)["findings"]

    assert git(remote, "rev-parse", "main") == shared
    subprocess.run(finding["fix"].partition(": ")[2].partition(" && ")[0], shell=True, check=True)
    assert first("sync")["pushed"]
    assert TOKEN not in git(remote, "log", "-p", "main")


def test_sync_refuses_with_the_remedy(home, vault, remote):
    assert error_of("sync", "--remote", home / "nowhere")["code"] == "remote-failed"
    write(vault / ".gitignore", "/20-knowledge/**\n")
    assert ".gitignore" in error_of("sync", "--remote", remote)["message"]
    git(home, "init", "dotfiles")
    call("init", home / "dotfiles/vault", "--default")
    assert "not the root" in error_of("sync", "--remote", remote)["message"]


def test_a_dry_run_and_other_files_leave_the_repository_alone(machines):
    first, second = machines
    first("route", "--as", "concept", "Herons wade.")
    first("sync")
    write(second.root / "mine.txt", "staged")
    git(second.root, "add", "mine.txt")
    before = tree(second.root)
    assert "+Herons wade." in second("sync", "--dry-run")["diff"]
    assert tree(second.root) == before
    second("sync")
    assert git(second.root, "status", "--porcelain") == "A  mine.txt\n"


@pytest.mark.parametrize("mover", [0, 1])
def test_an_addition_follows_a_note_that_the_other_machine_renamed(machines, mover):
    moved = machines[mover]("mv", "release-the-shop", "release")["path"]
    machines[1 - mover]("route", "--into", "release-the-shop", "Announce it.")
    assert converge(*machines)[0] == codes("validate") == []
    assert "Announce it." in (machines[0].root / moved).read_text()


def test_another_vault_is_never_merged_in(home, machines, remote):
    call("init", home / "other", "--lang", "ko", "--default")
    assert "git clone" in error_of("sync", "--remote", remote)["message"]


def test_undoing_a_sync_says_that_it_reaches_the_other_machines(machines):
    first, second = machines
    note = first("route", "--as", "concept", "Written on the first.")["path"]
    first("sync")
    change = second("sync")["change"]

    refusal = error_of("--vault", second.root, "undo", change)

    assert "the next sync takes it back there too" in refusal["message"]
    assert (second.root / note).exists()


def test_a_skill_follows_a_procedure_that_another_machine_renamed(home, machines):
    first, second = machines
    (home / ".claude").mkdir()
    [path] = (first.root / "50-procedures/workflows").glob("*.md")
    first("verify", path.stem, "--verdict", "pass", "--evidence", "Saw v2.")
    first("skills", "sync", "--yes")
    converge(first, second)
    git(second.root, "mv", path.relative_to(first.root), "50-procedures/workflows/shipping.md")
    git(second.root, "commit", "-m", "Rename")
    converge(second, first)
    assert [skill.name for skill in (home / ".claude/skills").iterdir()] == ["shipping"]
