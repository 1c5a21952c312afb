"""After a later edit, undo gives the original with that edit, or refuses."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.files import add_note, tree, write
from tests.support.terminal import akm, call, codes, error_of

NOTE = "20-knowledge/concepts/t.md"
BODY = """## About [[old]]

#todo read [[old]]

- one ^aaa111
- two, with code

  ```sh
  make a

  make b
  ```
  Rest\u2028joined\x0cff. ^bbb222
- three ^ccc333

End.
"""
MEMORY = "# Memory\n\n## Tastes\n\n- User prefers short answers.\n\n```sh\n# build\nmake\n\n# build\n```\n§\nThe user plans trips by train.\n"
COMMANDS = {
    "archive": (("archive", "t#^bbb222"), f"akm/{NOTE}"),
    "mv": (("mv", "old", "new"), f"akm/{NOTE}"),
    "into": (("route", "--into", "t", "Added."), f"akm/{NOTE}"),
    "verify": (("verify", "t", "--verdict", "pass", "--evidence", "Read."), f"akm/{NOTE}"),
    "install": (("adapters", "install", "claude-code"), ".claude/CLAUDE.md"),
    "import": (("import", "hermes", "--leave-pointers", "--yes"), ".hermes/memories/USER.md"),
}


@pytest.fixture
def scene(home, vault):
    shutil.rmtree(vault / ".git")
    add_note(vault, "20-knowledge/concepts/old.md")
    add_note(vault, NOTE, BODY)
    write(home / ".claude/CLAUDE.md", "# Mine\n\nKeep.\n\nAnd this.\n")
    write(home / ".hermes/memories/USER.md", MEMORY)
    return home


def edited(text, action, line, new):
    """The edit is told by the line that it is made at, so that it can be made to the original too."""
    if action == "append":
        return f"{text}{new}\n"
    replacement = {"insert": f"{line}\n{new}\n", "replace": f"{new}\n", "delete": ""}[action]
    return f"\n{text}".replace(f"\n{line}\n", f"\n{replacement}", 1)[1:]


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.sampled_from(list(COMMANDS)),
    st.sampled_from(["append", "insert", "replace", "delete"]),
    st.integers(0, 40),
    st.sampled_from(
        ["Later.", "- later", "\n## Later\n\nText.", "# a comment", "tags: [a]", "  indented"]
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_undo_gives_the_original_with_the_later_edit_or_refuses(
    scene, name, action, number, new, end
):
    command, place = COMMANDS[name]
    file, start = scene / place, tree(scene, skip=(".akm", "journal"))
    original = file.read_bytes().decode()
    write(file, original.replace("\n", end))
    change = call(*command)["change"]
    changed = file.read_bytes().decode().replace(end, "\n")
    lines = [line for line in changed.split("\n") if line and changed.split("\n").count(line) == 1]
    line = lines[number % len(lines)]
    write(file, edited(changed, action, line, new).replace("\n", end))
    before = tree(scene)

    status = akm("undo", change).status

    result = file.read_bytes().decode()
    if status:
        assert (status, tree(scene)) == (1, before)
    elif action == "append" or line in original.split("\n"):
        assert result == edited(original, action, line, new).replace("\n", end)
    elif action == "insert":  # beside a line of the change's own
        assert result.replace(end, "\n").replace(f"{new}\n", "", 1) == original
    else:
        assert (action, result) == ("delete", original.replace("\n", end))
    for path in tree(scene, skip=(".akm", "journal")).keys() - start.keys():
        (scene / path).unlink()
    for path, content in start.items():
        write(scene / path, content)


def test_a_line_under_the_heading_that_an_addition_began_is_not_moved_to_another(scene):
    change, note = call(*COMMANDS["into"][0])["change"], scene / "akm" / NOTE
    write(note, note.read_bytes() + b"\nLater.\n")
    assert call("undo", change, status=1)["error"]["code"] == "edited-since"


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"into"}))
def test_a_line_added_at_the_end_does_not_stand_in_the_way(scene, name):
    command, place = COMMANDS[name]
    file = scene / place
    original, change = file.read_bytes(), call(*command)["change"]
    write(file, file.read_bytes() + b"\nLater.\n")
    call("undo", change)
    assert file.read_bytes() == original + b"\nLater.\n"


def test_an_item_comes_back_in_its_place_when_the_header_has_grown(scene):
    note = scene / "akm" / NOTE
    original, change = note.read_bytes(), call("archive", "t#^bbb222")["change"]
    grown = (b"trustLevel", b"tags:\n  - a\n  - b # why\n\n# a comment\ntrustLevel")
    write(note, note.read_bytes().replace(*grown))
    call("undo", change)
    assert note.read_bytes() == original.replace(*grown)
    assert codes("validate") == []


def test_a_line_is_never_parted_from_the_heading_that_the_change_added(scene):
    memory = write(scene / ".claude/CLAUDE.md", "# Go ahead with\n")
    change = call("adapters", "install", "claude-code")["change"]
    write(memory, memory.read_text().replace("<!-- akm:end", "- Never drop a table.\n<!-- akm:end"))
    assert error_of("undo", change, status=1)["code"] == "edited-since"


def test_undo_finds_its_place_in_a_file_too_large_to_keep_whole(vault):
    lines = "".join(f"- line {n} ^a{n}\n" for n in range(3000))
    note = add_note(vault, NOTE, lines)
    call("route", "--into", "t", "Dated today.")
    original, change = note.read_text(), call("archive", "t#^a1500")["change"]
    edit = ("- line 7 ^a7\n", "")
    write(note, note.read_text().replace(*edit) + "- later\n")
    call("undo", change)
    assert note.read_text() == original.replace(*edit) + "- later\n"


def test_a_record_of_format_1_is_undone_too(vault):
    call("route", "--as", "preference", "First.")
    change = call("route", "--as", "preference", "Second.")["change"]
    call("route", "--as", "preference", "Third.")
    [file] = (vault / ".akm/journal").glob(f"*{change}.json")
    record = json.loads(file.read_text())
    write(file, json.dumps(record | {"patches": [row[:6] for row in record["patches"]]}))
    call("undo", change)
    everything = b"".join(tree(vault).values()).decode()
    assert [everything.count(word) for word in ("First.", "Second.", "Third.")] == [2, 0, 2]
    assert everything.count("Filed as preference") == 2
