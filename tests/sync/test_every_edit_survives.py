import os
import random

import pytest

from tests.support.files import add_note, note_text, tree, write
from tests.support.machines import Machine, converge
from tests.support.terminal import call, git

K = "20-knowledge/concepts"


def append(machine, path, line):
    with (machine.root / path).open("a", encoding="utf-8") as file:
        file.write(f"{line}\n")


def holders(machine, words):
    return sorted(path for path, text in tree(machine.root).items() if words.encode() in text)


@pytest.fixture
def twins(machines):
    add_note(machines[0].root, f"{K}/p/notes.md", "P notes.\n\n- a\n")
    add_note(machines[0].root, f"{K}/q/notes.md", "Q notes.\n\n- z\n")
    converge(*machines)
    return machines


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("fate", ["renamed", "moved by hand", "deleted", "folded", "replaced"])
def test_an_edit_lands_in_its_own_note_or_a_copy_of_it(twins, fate, order):
    mover, editor = twins[::order]
    old = mover.root / K / "p/notes.md"
    append(editor, f"{K}/p/notes.md", "- IN P")
    append(editor, f"{K}/q/notes.md", "- IN Q")
    if fate == "renamed":
        mover("mv", f"{K}/p/notes.md", "p-notes")
    elif fate == "moved by hand":
        old.rename(mover.root / K / "other.md")
        mover("validate", "--fix")
    else:
        old.unlink()
    if fate == "folded":
        mover.edit(f"{K}/q/notes.md", "Q notes.", "Q notes.\n\nP notes.")
    elif fate == "replaced":
        write(old, note_text(K, "Something else.\n\n- k\n"))

    found, _ = converge(*twins)

    [holder] = holders(mover, "IN P")
    assert "P notes.\n\n- a\n- IN P\n" in (mover.root / holder).read_text()
    assert holders(mover, "IN Q") == [f"{K}/q/notes.md"]
    assert bool(found) == (fate in ("deleted", "folded", "replaced"))


def test_line_end_conversion_makes_no_difference(home, twins, remote):
    git(home, "clone", "-c", "core.autocrlf=true", remote, "windows")
    first, windows = twins[0], Machine(home / "windows")
    windows("sync", "--remote", remote)
    (first.root / K / "p/notes.md").unlink()
    append(first, f"{K}/q/notes.md", "- more")
    first("route", "--as", "memory", "From the first.")
    windows("route", "--as", "memory", "From Windows.")

    found = [finding for each in (first, windows, first) for finding in each("sync")["findings"]]

    assert found == []
    assert (windows.root / K / "q/notes.md").read_bytes().endswith(b"- z\r\n- more\r\n")
    assert {k: v.replace(b"\r\n", b"\n") for k, v in tree(windows.root).items()} == tree(first.root)
    assert not (first.root / K / "p/notes.md").exists()


def test_comments_and_blank_lines_of_both_sides_stay(twins):
    path = f"{K}/p/notes.md"
    twins[0].edit(path, "trustLevel: unverified", "trustLevel: reviewed  # by me")
    twins[1].edit(path, "date created", "# From the wiki\ntags:\n  - a\ndate created")
    append(twins[0], path, "- b\n\n  ```\n  x\n\n  y\n  ```")
    append(twins[1], path, "- c\n\n  more")
    assert converge(*twins)[0] == []
    text = (twins[0].root / path).read_text()
    assert "reviewed  # by me\n# From the wiki\ntags:\n  - a\n" in text
    assert text.endswith("- a\n- b\n\n  ```\n  x\n\n  y\n  ```\n- c\n\n  more\n")


@pytest.mark.slow
def test_a_file_that_this_machine_ignores_is_not_deleted_for_the_others(home, machines):
    first, second = machines
    picture = os.urandom(2 << 20)
    write(second.root / ".git/info/exclude", "*.png\n")
    write(first.root / "10-sources/a.png", picture)
    second("route", "--as", "concept", "Herons wade.")
    converge(first, second)
    assert (first.root / "10-sources/a.png").read_bytes() == picture


def test_sync_inside_another_repositorys_hook_keeps_to_its_own(home, machines, monkeypatch):
    git(home, "init", "other")
    machines[0]("route", "--as", "concept", "Herons wade.")
    with monkeypatch.context() as patched:
        patched.setenv("GIT_DIR", str(home / "other/.git"))
        patched.setenv("GIT_INDEX_FILE", str(home / "other/.git/index"))
        for machine in machines:
            machine("sync")
    assert holders(machines[1], "Herons wade.")
    assert not (home / "other/.git/index").exists()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("AKM_TEST_SEEDS", "4"))))
def test_after_any_history_every_line_is_in_a_note_or_a_conflict_copy(home, twins, remote, seed):
    """A line may go only where a machine that had it removed it."""
    git(home, "clone", remote, "third")
    clones, chance, written = [*twins, Machine(home / "third")], random.Random(seed), set()
    clones[2]("sync", "--remote", remote)
    for step in range(30):
        machine = chance.choice(clones)
        notes = sorted((machine.root / K).rglob("*.md"))
        action = chance.choice(
            ["add", "add", "edit", "new", "rename", "mv", "delete", "sync", "sync"]
        )
        line = chance.choice(["- ", "", "\n"]) + f"line <{step}>"
        free = machine.root / K / chance.choice(["p", "q", "."]) / f"{chance.choice('abc')}.md"
        if action == "sync":
            machine("sync")
        elif action == "new" or not notes:
            if not free.exists():
                written.add(line.strip())
                write(free, note_text(K, f"{line}\n"))
        else:
            written ^= change(machine, action, chance.choice(notes), free, line, written)
    for machine in (*clones, *clones):
        assert call("--vault", machine.root, "sync")["remote"]
    assert tree(clones[0].root) == tree(clones[1].root) == tree(clones[2].root)
    everything = b"\n".join(tree(clones[0].root / K).values()).decode().split("\n")
    assert written - set(everything) == set()


def change(machine, action, note, free, line, written):
    """Returns the lines that it wrote, and those of `written` that it removed."""
    text = note.read_text()
    if action in ("add", "edit"):
        old = text.split("\n")[-2] if action == "edit" else None
        write(note, text.removesuffix(f"{old}\n") + f"{line}\n")
        return {line.strip()} | ({old} & written)
    if action == "delete":
        note.unlink()
        return written.intersection(text.split("\n"))
    if action == "mv":
        machine("mv", note.relative_to(machine.root), f"named-{line[-4:].strip(' <>')}")
    elif not free.exists():
        free.parent.mkdir(exist_ok=True)
        note.rename(free)
    return set()
