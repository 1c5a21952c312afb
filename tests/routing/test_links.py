import json

import pytest

from tests.support.files import add_note, note_text, tree, write
from tests.support.terminal import call, codes, findings

OLD = "20-knowledge/concepts/old.md"


def test_mv_is_followed_by_all_that_obsidian_follows_and_leaves_code_alone(vault):
    add_note(vault, OLD, aliases="[Alpha]")
    code = "Run:\n\n    if [[ old ]]; then\n\n`[[old]]`\n"
    note = add_note(
        vault, "20-knowledge/concepts/b.md", f"[it][r] [[Alpha]]\n\n[r]: old.md\n\n{code}"
    )
    write(vault / "Home.md", f"[[old]] [x]({OLD})")
    write(vault / "Daily/day.md", "![[old#Part]]")
    cards = [{"type": "file", "file": OLD}, {"type": "text", "text": 'A "[[old]]"\nold'}]
    write(vault / "boards/map.canvas", json.dumps({"nodes": cards}, indent="\t"))
    before = tree(vault)

    reply = call("mv", "old", "새 이름", "--as", "run")

    new = "60-actions/runs/새 이름.md"
    assert note.read_text().endswith(
        f"[it][r] [[새 이름|Alpha]]\n\n[r]: ../../60-actions/runs/새%20이름.md\n\n{code}"
    )
    assert (vault / "Home.md").read_text() == "[[새 이름]] [x](60-actions/runs/새%20이름.md)"
    assert (vault / "Daily/day.md").read_text() == "![[새 이름#Part]]"
    assert json.loads((vault / "boards/map.canvas").read_text())["nodes"] == [
        {"type": "file", "file": new},
        {"type": "text", "text": 'A "[[새 이름]]"\nold'},
    ]
    assert codes("validate") == []
    call("undo", reply["change"])
    assert tree(vault) == before


def test_a_link_in_a_source_is_reported_because_it_cannot_follow(vault):
    add_note(vault, OLD)
    source = call("route", "--source", "https://example.com", "As in [[old]].")["path"]
    assert source in call("mv", "old", "new")["advice"][0]


def test_a_link_to_a_namesake_outside_the_layers_stays(vault):
    add_note(vault, OLD)
    write(vault / "old.md", "Another.")
    note = add_note(vault, "60-actions/b.md", "[[old]] [[concepts/old]]")
    call("mv", OLD, "new")
    assert note.read_text().endswith("[[old]] [[new]]")


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("[[Alpha]]", "[[old|Alpha]]"),
        ("[[The Title#Part]]", "[[old#Part|The Title]]"),
        ("[[alpha|it]]", "[[old|it]]"),
        ("| [[Alpha]] |", "| [[old\\|Alpha]] |"),
    ],
)
def test_a_link_by_alias_or_title_is_reported_and_mended_without_rewording(vault, written, mended):
    add_note(vault, OLD, "# The Title\n", aliases="[Alpha]")
    note = add_note(vault, "20-knowledge/b.md", written)
    assert codes("validate") == ["link-alias"]
    assert call("validate", "--fix")["findings"] == []
    assert note.read_text().endswith(f"\n{mended}")


def test_an_import_writes_no_link_that_only_an_alias_resolves(home, vault):
    memory = home / ".claude/projects/-shop/memory"
    header = "---\ntype: project\n---\n"
    write(memory / "deploy_steps.md", f"{header}The shop is deployed from the main branch.")
    write(memory / "hosting.md", f"{header}The shop runs on two servers; see [[deploy_steps]].")
    write(home / "notes/a.md", "---\nakmType: concept\naliases: [Alpha]\n---\nHerons wade.")
    write(home / "notes/b.md", "---\nakmType: concept\n---\nLike [[Alpha]].")
    call("import", "claude-code", "--yes")
    call("import", "notes", "--yes")
    assert codes("validate") == []


def test_a_markdown_link_to_a_missing_note_is_reported(vault):
    add_note(vault, OLD, "[a](gone.md) [b][r] [c](../../../project/docs/x.md)\n\n[r]: lost.md\n")
    assert codes("validate") == ["link-broken"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntitle: a: b: [\n---\nbody", "line 2"),
        ("---\ntitle: a\ntitle: b\n---\nbody", "given twice"),
        ("---\ntitle: never closed\nbody", "no `---` line ends it"),
        ("---\na: b\n---\n\n---\nc: d\n---\nbody", "second header"),
        (
            "---\na: &a " + "x" * 70_000 + "\ntags: [" + "*a," * 9000 + "]\n---\nbody",
            "aliases expand",
        ),
    ],
    ids=range(5),
)
def test_a_routed_text_with_a_broken_header_is_refused_with_the_cause(vault, text, cause):
    before = tree(vault)
    assert cause in call("route", "--as", "concept", "-", stdin=text, status=1)["reasons"][0]
    assert tree(vault) == before


def test_a_second_header_is_named_and_never_flattened(vault):
    text = "---\npermalink: x\n---\n\n" + note_text(OLD)
    note = write(vault / OLD, text)
    call("validate", "--fix", status=1)
    assert note.read_text() == text
    assert [(f["code"], f["line"]) for f in findings("validate")] == [("frontmatter-invalid", 5)]
