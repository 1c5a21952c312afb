"""What an agent reads after an import, for files as people really keep them."""

import json

import pytest

from tests.support.files import tree, write
from tests.support.terminal import akm, call, codes, error_of, findings

PROFILE = """# User

## Trading

### Indicators

- EMA (9, 21)
- MACD (12, 26, 9)

## Never

- Trade right after a loss

_Last updated: 2026-04-12_
"""
LESSON = """# Memory

## Deploys (2026-02-03)

**Never:**
- push on a Friday
- skip the backup
"""
LEARNING = """# Errors

## [ERR-20260203-001] build

**Logged**: 2026-02-03T10:00:00Z
**Priority**: high

### Summary
The build failed on a stale lock file. Always delete the lock file before a clean build.

### Metadata
- Reproducible: yes
"""


def filed(reply):
    return [entry for entry in reply["entries"] if entry["outcome"] == "filed"]


def test_a_profile_in_markdown_still_starts_each_session(home, vault, entry_files):
    profile = write(home / ".hermes/memories/USER.md", PROFILE)
    call("adapters", "install", "hermes")

    reply = call("import", "hermes", "--leave-pointers", "--yes")

    brief = call("brief", "--for", "hermes")["text"]
    assert [(each["before"], each["after"]) for each in reply["sessions"]] == [(3, 3)]
    assert "Never: Trade right after a loss" in brief
    assert "Indicators: EMA (9, 21) [agent]\n" in brief
    assert "Last updated" not in brief
    assert profile.read_text().count("(akm vault: ") == 3


def test_with_no_block_a_preference_stays_native(home, vault, entry_files):
    profile = write(home / ".hermes/memories/USER.md", PROFILE)
    call("import", "hermes", "--leave-pointers", "--yes")
    assert profile.read_text() == PROFILE


def test_a_lesson_stays_whole_and_its_original_is_no_error(home, vault, entry_files):
    write(home / ".openclaw/workspace/MEMORY.md", LESSON)
    write(home / ".openclaw/workspace/.learnings/ERRORS.md", LEARNING)
    call("adapters", "install")

    lesson, _ = filed(call("import", "--yes"))

    assert (
        "**Never:**\n- push on a Friday\n- skip the backup" in (vault / lesson["path"]).read_text()
    )
    brief = call("brief", "--for", "openclaw")["text"]
    assert "Always delete the lock file" in brief
    assert "Priority" not in brief
    assert [f["code"] for f in findings("audit") if f["severity"] == "error"] == []
    assert codes("audit").count("originals-kept") == 1


def test_an_edited_original_updates_its_note_or_waits(home, vault, entry_files):
    memory = write(home / ".openclaw/workspace/MEMORY.md", LESSON)
    note = vault / filed(call("import", "--yes"))[0]["path"]

    write(memory, LESSON + "- rename a bucket\n")
    call("import", "--yes")
    assert "rename a bucket" in note.read_text()

    write(note, note.read_text() + "- of my own\n")
    write(memory, LESSON + "- drop a table\n")
    assert call("import", "--yes")["counts"]["inbox"] == 1
    assert "of my own" in note.read_text()


def test_a_projects_own_memory_folder_is_read_and_loads_there(
    home, vault, entry_files, monkeypatch
):
    write(home / ".claude.json", json.dumps({"projects": {str(home / "shop"): {}}}))
    write(home / "shop/.claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    write(home / "notes/project_prices.md", "---\ntype: project\n---\nPrices are kept in cents.\n")

    call("import", "claude-code", "--yes")

    assert "cents" not in call("brief")["text"]
    monkeypatch.chdir(home / "shop")
    assert "cents" in call("brief")["text"]


@pytest.fixture
def obsidian(home):
    notes = {
        "Nature/Birds.md": "To be written.",
        "Nature/Fish.md": "To be written.",
        "Nature/Trout.md": "A trout is a kind of [[Fish]]. It spawns in gravel beds, as [[Survey]] found.",
        "Clippings/Survey.md": "Counts of redds along the river.",
        "Daily/2026-01-05.md": "Went out early.",
    }
    for name, text in notes.items():
        write(home / "Obsidian" / name, text)
    return home / "Obsidian"


def test_a_vault_keeps_its_folders_and_its_sentences(vault, obsidian):
    reply = call("import", obsidian, "--map", "Nature=knowledge", "--yes")

    paths = {entry["path"] for entry in filed(reply)}
    assert {
        "20-knowledge/Nature/Birds.md",
        "20-knowledge/Nature/Fish.md",
        "60-actions/Daily/2026-01-05.md",
    } < paths
    trout = (vault / "20-knowledge/Nature/Trout.md").read_text()
    assert "a kind of [[Fish]]." in trout
    assert "|Survey]] found" in trout
    assert "Nature" in error_of("import", obsidian, "--map", "Natur=knowledge")["message"]


def test_a_folder_that_is_read_in_place_stays_the_one_body(vault, obsidian):
    before = tree(vault), tree(obsidian)

    call("import", obsidian, "--in-place", "--yes")

    assert call("search", "gravel")["results"][0]["path"] == str(obsidian / "Nature/Trout.md")
    assert "gravel" in call("recall", "where does a trout spawn")["text"]
    assert "gravel" in call("show", "Trout")["text"]
    assert call("search", "gravel", "--shared")["results"] == []
    assert akm("mv", "Trout", "Salmon").status == 2
    assert (tree(vault), tree(obsidian)) == before


def topic(home, project, name, text):
    slug = "".join(c if c.isalnum() else "-" for c in str(home / project))
    (home / project).mkdir(exist_ok=True)
    return write(
        home / f".claude/projects/{slug}/memory/{name}.md", f"---\ntype: project\n---\n{text}\n"
    )


def test_what_is_written_beside_a_stub_is_added_to_its_note(home, vault, entry_files):
    page = topic(home, "shop", "deploy", "The site deploys to the host alder.")
    call("adapters", "install")
    note = vault / filed(call("import", "--leave-pointers", "--yes"))[0]["path"]

    for addition in ("Clear the CDN afterwards.", "Then tell support."):
        write(page, f"{page.read_text()}{addition}\n")
        call("import", "--yes")

    assert note.read_text().endswith("alder.\n\nClear the CDN afterwards.\n\nThen tell support.\n")


def test_links_between_pages_stay_within_their_project(home, vault, entry_files):
    for project in ("blog", "shop"):
        topic(home, project, "deploy", f"Deploy the {project} after [[checks]].")
        topic(home, project, "checks", f"The checks of the {project} take a minute.")

    call("import", "--yes")

    [deploy] = (
        p for p in vault.rglob("30-context/**/*.md") if "Deploy the shop after [[" in p.read_text()
    )
    target = deploy.read_text().partition("[[")[2].partition("|checks]]")[0]
    assert "checks of the shop" in call("show", target)["text"]


def test_an_edited_entry_replaces_its_former_self(home, vault, entry_files):
    for language in ("French", "German"):
        write(home / ".hermes/memories/USER.md", f"Likes trains.\n§\nAlways answer in {language}.")
        call("import", "--yes")

    assert [
        word in call("brief", "--for", "hermes")["text"] for word in ("trains", "French", "German")
    ] == [
        True,
        False,
        True,
    ]


def test_a_stub_never_says_half_a_sentence(home, vault, entry_files):
    short = "Everything under /srv/exports is scratch data at any time of the year, except the ledger folder."
    memory = write(
        home / ".hermes/memories/MEMORY.md", f"{short}\n§\n{short.replace('exports', 'old') * 2}"
    )
    call("adapters", "install")

    call("import", "--leave-pointers", "--yes")

    kept, stub = memory.read_text().split("\n§\n")
    assert kept == short
    assert stub.startswith("Read the note on Everything, under, srv/old")


def test_what_a_runtime_keeps_from_group_chats_stays_out_of_them(home, vault, entry_files):
    write(
        home / ".openclaw/workspace/MEMORY.md",
        "## Health\n\n- Mina takes insulin each morning for her diabetes.\n",
    )
    call("import", "--yes")

    assert (
        "insulin"
        in call("recall", "which insulin does Mina take for diabetes", "--for", "openclaw")["text"]
    )
    assert call("search", "insulin", "--shared")["results"] == []


def test_a_page_that_the_agent_works_from_stays(home, vault, entry_files):
    write(entry_files["openclaw"], "At each start, read memory/queue.md.\n")
    text = "# Queue\n\n## Next\n\nWater the plants, and then feed the fish.\n"
    queue = write(home / ".openclaw/workspace/memory/queue.md", text)
    call("adapters", "install")
    call("import", "--leave-pointers", "--yes")
    assert queue.read_text() == text


def test_a_link_to_a_block_is_no_password(vault):
    assert (
        call("route", "--as", "concept", "Find the root cause in [[Outage#^a1b2c3]].")["outcome"]
        == "filed"
    )
