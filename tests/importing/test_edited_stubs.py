"""What an agent changes inside a stub is news, and what akm wrote there is not."""

import pytest

from tests.support.files import write
from tests.support.terminal import call, codes

SERVER = (
    "The staging server listens on port 8443. It has four cores and lives in the basement rack "
    "behind the boiler. Its disks are mirrored and its fans are loud in summer. It hosts the "
    "preview of the shop and the wiki of the team."
)


@pytest.fixture
def memory(home, vault, entry_files):
    """Hermes's memory, whose one entry has given way to a stub."""
    file = write(home / ".hermes/memories/MEMORY.md", f"{SERVER}\n")
    call("adapters", "install", "hermes")
    call("import", "--leave-pointers", "--yes")
    assert "port, 8443, four (akm vault: " in file.read_text()
    return file


def inbox(vault):
    return [note.read_text() for note in (vault / "00-inbox").glob("*.md")]


def test_an_edit_inside_a_stub_is_reported_and_reaches_the_inbox_once(vault, memory):
    memory.write_text(memory.read_text().replace("port, 8443", "port, 9443"))
    edited = memory.read_text()
    assert "memory-new" in codes("audit")

    for _ in range(2):
        call("import", "--leave-pointers", "--yes")

    [waiting] = inbox(vault)
    assert edited.strip() in waiting
    assert "akmAudience: hermes" in waiting
    assert memory.read_text() == edited
    assert "memory-new" not in codes("audit")


def test_a_stub_that_was_only_reformatted_or_repointed_is_no_news(vault, memory):
    label, _, address = memory.read_text().partition(" (akm vault: ")
    memory.write_text(f"- {label}  (akm vault: {address.replace('.md', '-renamed.md')}")

    assert "memory-new" not in codes("audit")
    call("import", "--yes")
    assert inbox(vault) == []


def test_a_stub_from_another_machine_is_no_news(home, vault, memory):
    write(home / ".hermes/memories/USER.md", memory.read_text())
    call("import", "--yes")
    assert inbox(vault) == []


def test_an_edit_inside_the_stub_of_a_whole_page_is_added_to_its_note(home, vault, entry_files):
    text = "---\ntype: reference\n---\nThe site deploys to the host alder.\n"
    page = write(home / ".claude/projects/-shop/memory/deploy.md", text)
    call("adapters", "install")
    [entry] = call("import", "--leave-pointers", "--yes")["entries"]
    page.write_text(page.read_text().replace("host alder", "host birch"))

    call("import", "--yes")

    assert "host birch" in (vault / entry["path"]).read_text()
