"""What akm writes is what the public format's readers expect."""

from datetime import UTC, datetime

import pytest

from akm.text.frontmatter import foreign_fields
from akm.vault.layers import NOTE_SCHEMA
from tests.support.files import add_note, tree, write
from tests.support.terminal import call, codes

BODY = "[[#Two words]] ![[pic 1.png]] ![](../10-sources/link.png) [[왜가리 (새)#Long neck|heron]] `[[#code]]`\n\n## Two words\n"


@pytest.fixture
def linked(home, vault):
    add_note(vault, "20-knowledge/a.md", BODY)
    add_note(vault, "20-knowledge/왜가리 (새).md")
    write(vault / "10-sources/pic 1.png", b"\x89PNG\0")
    write(vault / "10-sources/unused.png", b"\0")
    (vault / "10-sources/link.png").symlink_to(write(home / "private.png", b"\0"))


def test_a_bundle_has_its_images_and_links_that_need_no_decoding(home, linked):
    call("export", "--okf", home / "b")

    text = (home / "b/20-knowledge/a.md").read_text()
    assert foreign_fields(text)["generated"] == {
        "by": "process:akm",
        "at": datetime(2026, 1, 5, tzinfo=UTC),
    }
    assert "[Two words](#two-words) ![pic 1.png](/10-sources/pic-1.png)" in text
    assert "[heron](/20-knowledge/왜가리-새-.md#long-neck) `[[#code]]`" in text
    assert tree(home / "b/10-sources") == {"pic-1.png": b"\x89PNG\0"}
    assert [f["message"] for f in call("check", "okf", home / "b")["findings"]] == [
        "the link to ../10-sources/link.png leads nowhere"
    ]
    assert call("export", "--okf", home / "b")["change"] is None


@pytest.mark.parametrize(("version", "key"), [("0.1", "timestamp"), ("0.2", "generated")])
def test_both_versions_are_written_and_read(home, linked, version, key):
    call("export", "--okf", home / "b", "--okf-version", version)
    assert foreign_fields((home / "b/index.md").read_text()) == {"okf_version": version}
    assert key in foreign_fields((home / "b/20-knowledge/a.md").read_text())

    call("init", home / "other", "--default")
    call("import", home / "b", "--yes")

    assert "## Two words" in call("show", "a")["text"]
    assert len(list((home / "other/10-sources/attachments").iterdir())) == 1


def test_a_folders_index_has_a_notes_header(vault):
    for number in range(120):
        add_note(vault, f"20-knowledge/{'a-long-name-' * 5}{number}.md")
    call("route", "--as", "concept", "One more.")
    index = vault / "20-knowledge/INDEX.local.md"
    assert set(foreign_fields(index.read_text())) == set(NOTE_SCHEMA["required"])

    write(index, index.read_text().partition("---\n\n")[2])
    call("validate", "--fix")

    assert foreign_fields(index.read_text())["akmLayer"] == "knowledge"


def test_a_copy_under_a_nested_archive_may_share_its_name(vault):
    for path in ("20-knowledge/birds/heron.md", "20-knowledge/birds/_archive/heron.md"):
        add_note(vault, path)
    assert "stem-duplicate" not in codes("validate")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_an_old_vault_gets_templates_and_entry_files_on_request(home, language):
    call("init", "--lang", language)
    vault = home / "akm"
    whole = tree(vault)
    for name in ("AGENTS.md", "99-system/templates/rubric.md"):
        (vault / name).unlink()
    write(vault / "CLAUDE.md", "Mine.")

    assert call("init")["changed"] == []
    call("init", "--templates")

    assert tree(vault) == whole | {"CLAUDE.md": b"Mine."}


def test_a_bundle_brings_back_what_is_personal_a_projects_or_a_cue_and_no_comment(home, vault):
    call("route", "--as", "preference", "Use metric units.")
    call("route", "--as", "project", "--project", "shop", "Prices are in cents.")
    call("route", "--as", "concept", "--when", "retry storm", "Cap the attempts. %% PRIVATE %%")
    call("export", "--okf", home / "b", "--personal")
    call("init", home / "other", "--default", "--user", "me")
    call("import", home / "b", "--yes")

    text = call("brief", "--project", "shop")["text"]
    assert ("- Use metric units." in text, "- Prices are in cents." in text) == (True, True)
    assert "metric" not in call("brief", "--shared")["text"]
    assert call("search", "storm")["results"]
    assert b"PRIVATE" not in b"".join(tree(home / "b").values())


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_a_vaults_own_bundle_adds_nothing_to_it(home, vault, linked, version):
    add_note(vault, "20-knowledge/b.md", "See [[a]], [[nowhere]] and [[log]]. %%A comment.%%\n")
    add_note(vault, "20-knowledge/log.md", "It has a name that a bundle reserves.\n")
    add_note(vault, "20-knowledge/c d.md", "One of two with one name in a bundle: [[c-d]].\n")
    add_note(vault, "20-knowledge/c-d.md", "The other: [[c d]].\n")
    call("export", "--okf", home / "b", "--okf-version", version)
    before = tree(vault)

    reply = call("import", home / "b", "--yes")

    assert set(reply["counts"]) == {"duplicate", "skipped"}
    assert tree(vault) == before

    add_note(vault, "20-knowledge/b.md", "Rewritten in the vault, still with [[a]].\n")
    call("export", "--okf", home / "b", "--okf-version", version, "--yes")
    assert set(call("import", home / "b", "--yes")["counts"]) == {"duplicate", "skipped"}


def test_a_note_that_was_edited_in_the_vaults_own_bundle_is_imported(home, vault):
    for name in ("herons", "storks"):
        add_note(vault, f"20-knowledge/{name}.md", f"The {name} wade.\n")
    add_note(vault, "20-knowledge/egrets.md", "Egrets are like [[herons|these]].\n")
    call("export", "--okf", home / "b")
    exported = home / "b/20-knowledge/egrets.md"
    write(exported, exported.read_text().replace("herons.md", "storks.md"))

    entries = call("import", home / "b", "--yes")["entries"]

    [filed] = [entry["path"] for entry in entries if entry["outcome"] == "filed"]
    assert "storks.md)" in (vault / filed).read_text()
