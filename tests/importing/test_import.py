import json
import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akm.config import Config
from akm.importing.importing import stage_new_entries
from akm.text.similarity import essence
from akm.vault.opening import open_vault
from tests.support.files import PROCEDURE, TOKEN, tree, write
from tests.support.terminal import at_terminal, call, codes, error_of, findings
from tests.support.texts import CACHE_KO, VACUUM

SHARED = "The user wants dates written year first, with hyphens."
GUARD = "Never delete a bucket without the user's approval."


@pytest.fixture
def lived_in(home, vault, entry_files):
    """Five runtimes with overlapping memory, in English and Korean."""
    (home / "shop").mkdir()
    slug = "".join(c if c.isalnum() else "-" for c in str(home / "shop"))
    claude = f".claude/projects/{slug}/memory"
    files = {
        ".claude.json": json.dumps({"projects": {str(home / "shop"): {}}}),
        f"{claude}/MEMORY.md": "- [Dates](dates.md) — how to write them\n- [Stack](stack.md) — what it runs on\n",
        f"{claude}/dates.md": f"---\nname: dates\nmetadata:\n  type: user\n---\n{SHARED}\n",
        f"{claude}/stack.md": "---\ndescription: What the shop runs on\ntype: project\n---\nOrders go through a queue.\n",
        ".codex/memories/MEMORY.md": f"# Memory\n\n- {SHARED}\n",
        ".hermes/memories/USER.md": f"{SHARED}\n§\n사용자는 회의를 오전에 잡는 것을 좋아한다.\n§\nIndent with tabs.",
        ".hermes/memories/MEMORY.md": f"{GUARD}\n§\nCurrently working on the invoice export.\n§\nThe token is {TOKEN}",
        ".hermes/brain/vacuum.md": f"# Vacuum\n\n{VACUUM}",
        ".hermes/skills/release/SKILL.md": f"---\nname: release\ndescription: Ship the shop.\n---\n{PROCEDURE}",
        ".hermes/skills/gateway/SKILL.md": "---\nname: gateway\ndescription: d\n---\nRestart the Hermes gateway.\n",
        ".aside/u/0/memory/concepts/cache.md": f"# 캐시 무효화\n\n{CACHE_KO}",
        ".openclaw/workspace/USER.md": f"# USER.md\r\n\r\n- **Name:**\r\n- {SHARED}\r\n\r\n## Code\r\n\r\n- Indent with spaces.\r\n",
        ".openclaw/workspace/memory/2026-01-05.md": "- Said good morning.\n- Decided to keep the old API until spring.\n",
        f".openclaw/workspace/memory/{date.today()}.md": "- Checked the weather.\n",
        ".openclaw/workspace/.learnings/ERRORS.md": "# Errors\n\n## ERR-1 upload\n\n### Summary\n\nThe upload timed out.\n",
    }
    for name, text in files.items():
        write(home / name, text)
    call("adapters", "install")
    return home


def line(reply, words):
    return next(entry for entry in reply["entries"] if words in entry["gist"])


def test_nothing_happens_before_approval_and_the_originals_stay(lived_in, vault):
    before = tree(lived_in)
    assert "to file" in error_of("import")["message"]
    assert call("import", "--dry-run")["counts"]["filed"] > 3
    assert tree(lived_in) == before
    assert "memory-new" in codes("audit")

    call("import", "--yes")

    assert {
        k: v for k, v in tree(lived_in).items() if not k.startswith("akm/")
    }.items() <= before.items()
    assert call("import", "--yes")["change"] is None
    assert "memory-new" not in codes("audit")
    write(lived_in / ".hermes/profiles/work/memories/USER.md", "The user cycles to work.")
    assert call("import", "hermes", "--yes")["counts"]["filed"] == 1


def test_every_entry_is_accounted_for(lived_in, vault):
    reply = call("import", "--yes")

    same = [entry for entry in reply["entries"] if entry["gist"] == SHARED]
    assert sorted(entry["outcome"] for entry in same) == ["duplicate"] * 3 + ["filed"]
    note = (vault / same[0]["path"]).read_text()
    assert all(f"{name}: " in note for name in ("claude-code", "codex", "hermes", "openclaw"))
    assert SHARED in call("brief")["text"]
    assert line(reply, "Orders go")["path"].startswith("30-context/projects/shop/")
    assert line(reply, "upload timed out")["layer"] == "evaluation"
    for words in (
        "good morning",
        "Name:",
        "old API",
        "Hermes gateway",
        "how to write",
        "The token",
    ):
        assert (line(reply, words)["outcome"], bool(line(reply, words)["reason"])) == (
            "skipped",
            True,
        )
    assert [(f["code"], f["line"]) for f in reply["findings"]] == [("secret", 5)]
    assert TOKEN not in json.dumps(reply) + str(tree(vault))
    assert codes("validate") == ["skill-incomplete"]


def test_import_with_pointers_then_skills_then_a_clean_audit_and_undo(lived_in, vault):
    before = tree(lived_in)

    imported = call("import", "--leave-pointers", "--archive-logs", "--yes")
    verified = call(
        "verify",
        line(imported, "Release the shop")["path"],
        "--verdict",
        "pass",
        "--evidence",
        "Ran it.",
    )
    synced = call("skills", "sync", "--yes")

    user, memory = (
        (lived_in / ".hermes/memories" / name).read_text() for name in ("USER.md", "MEMORY.md")
    )
    assert ["(akm vault: " in entry for entry in user.split("\n§\n")] == [True, True, True]
    assert GUARD in memory
    assert (
        b"(akm vault: 30-context/users/" in (lived_in / ".openclaw/workspace/USER.md").read_bytes()
    )
    assert SHARED in (lived_in / ".codex/memories/MEMORY.md").read_text()
    assert [p.name for p in (lived_in / ".openclaw/workspace/memory").iterdir()] == [
        f"{date.today()}.md"
    ]
    assert "Said good morning" in next((vault / "10-sources").glob("2026-01-05-*")).read_text()
    assert sorted(skill["action"] for skill in synced["skills"]) == ["collision"] + ["written"] * 4
    assert [
        f
        for f in findings("audit")
        if f["code"] not in ("blind-test-due", "skill-incomplete", "originals-kept")
    ] == []

    for reply in (synced, verified, imported):
        call("undo", reply["change"])
    assert {k: v for k, v in tree(lived_in).items() if not k.endswith(".lock")} == before


def test_uninstall_all_gives_the_entries_back(lived_in):
    call("import", "--yes")
    before = {
        name: text
        for name, text in tree(lived_in).items()
        if "memor" in name and "akm/" not in name
    }
    assert any(
        entry["replaced"] for entry in call("import", "--leave-pointers", "--yes")["entries"]
    )
    call("adapters", "uninstall", "--all", "--yes")
    after = tree(lived_in)
    assert [name for name in before if after[name] != before[name]] == []


def test_keep_native_is_remembered_and_take_overrules_a_default(lived_in):
    plan = call("import", "hermes", "--dry-run")
    choices = [
        "--keep-native",
        line(plan, "회의를")["id"],
        "--take",
        line(plan, "Hermes gateway")["id"],
    ]
    assert line(call("import", "hermes", "--yes", *choices), "Hermes gateway")["path"]
    assert line(call("import", "hermes", "--yes"), "회의를")["reason"] == "you keep it native"


def test_at_a_terminal_the_plan_comes_first(lived_in, vault):
    before = tree(vault)
    result = at_terminal("import", keys=[("[y/N]", "n\n")])
    assert "to file" in result.out
    assert tree(vault) == before


def test_two_korean_projects_that_share_a_slug_are_not_guessed(home, vault):
    projects = [home / "가게", home / "일기"]
    write(home / ".claude.json", json.dumps({"projects": {str(path): {} for path in projects}}))
    slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(projects[0]))
    for folder, text in ((slug, "Orders are queued."), ("-unknown---", "The theme is dark.")):
        write(home / f".claude/projects/{folder}/memory/a.md", f"---\ntype: project\n---\n{text}\n")

    entries = call("import", "claude-code", "--yes")["entries"]

    assert sorted(str(entry["reason"]) for entry in entries) == [
        "None",
        "it could belong to 가게 or 일기",
    ]
    assert "unknown" not in str(list(tree(vault)))


LINES = [
    "- item",
    "  - child",
    "1. step",
    "2. 다음",
    "plain words",
    "## 제목",
    "",
    "```",
    "§",
    "| a | b |",
    "> quote",
]


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(LINES), max_size=12),
    st.sampled_from(
        [".hermes/memories/USER.md", ".hermes/brain/a.md", ".openclaw/workspace/USER.md"]
    ),
)
def test_no_entrys_text_is_lost(home, vault, lines, name):
    lines = [f"{text} {n}" if text[-1:].isalpha() else text for n, text in enumerate(lines)]
    file = write(home / name, "\n".join(lines))
    before = tree(home)

    reply = call("import", "--leave-pointers", "--yes")

    kept = essence(file.read_text() + "".join(path.read_text() for path in vault.rglob("*.md")))
    assert all(essence(text) in kept for text in lines)
    if reply["change"]:
        call("undo", reply["change"])
    assert {
        k: v for k, v in tree(home).items() if not k.endswith(".lock")
    }.items() <= before.items()
    assert file.read_text() == "\n".join(lines)
    file.unlink()


def test_a_folder_of_notes_keeps_frontmatter_attachments_and_links(home, vault):
    notes = {
        "Q&A notes.md": "---\nmood: calm\nakmType: concept\n---\n[[a/Plan]] [[b/Plan|other]] [[Stub]] ![[pic 1.png]] [md](b/Plan.md)",
        "a/Plan.md": "---\nakmType: decision\n---\nPlan A. [[Q&A notes]] ![](../img/pic%201.png)",
        "b/Plan.md": "---\nakmType: decision\n---\nPlan B. [[Plan]]",
        "broken: yaml?.md": "---\ntitle: Deploy: step #2\n---\nStill text.",
        "large.md": "A long line of words. " * 28_000,
        "copy.md": "A long line of words. " * 28_000,
        "Stub.md": "",
        "empty.md": "",
        "img/pic 1.png": b"\x89PNG\0",
        "img/unused.png": b"\0",
        ".obsidian/app.json": "{}",
    }
    for name, text in notes.items():
        write(home / "obsidian" / name, text)
    before = tree(vault)

    reply = call("import", home / "obsidian", "--yes")

    assert (len(reply["entries"]), reply["counts"]["skipped"]) == (10, 2)
    first = (vault / "20-knowledge/concepts/Q&A notes.md").read_text()
    assert "mood: calm" in first
    assert (
        "[[Plan|a/Plan]] [[Plan-2|other]] [[Stub]] ![[pic 1.png]] [md](../../60-actions/b/Plan-2.md)"
        in first
    )
    assert "Plan B. [[Plan-2|Plan]]" in (vault / "60-actions/b/Plan-2.md").read_text()
    assert (vault / "10-sources/attachments/pic 1.png").read_bytes() == b"\x89PNG\0"
    assert "title: Deploy: step #2" in (vault / line(reply, "Still text")["path"]).read_text()
    assert codes("validate") == []
    assert call("import", home / "obsidian", "--yes")["change"] is None
    call("undo", reply["change"])
    assert tree(vault) == before


def test_a_copied_workspace_is_read_as_one(lived_in, vault):
    shutil.copytree(lived_in / ".openclaw/workspace", lived_in / "backup")
    gists = [entry["gist"] for entry in call("import", lived_in / "backup", "--dry-run")["entries"]]
    assert SHARED in gists
    assert not any("by hand" in gist for gist in gists)


def test_a_bundle_goes_out_and_comes_back(home, vault):
    call("route", "--as", "preference", "A private taste.")
    call("route", "--as", "checklist", PROCEDURE)
    call(
        "route",
        "--as",
        "failure-pattern",
        "# 태그 실패\n\nSee [[release-the-shop|the steps]] and [[me]].",
    )

    assert call("export", "--okf", home / "bundle")["notes"] == 2

    files = {name: text.decode() for name, text in tree(home / "bundle").items()}
    failure = files["70-evaluation/failure-patterns/태그-실패.md"]
    assert all(
        f"\n{key}: " in failure
        for key in ("type", "title", "description", "resource", "generated", "tags")
    )
    assert "See [the steps](/50-procedures/checklists/release-the-shop.md) and me." in failure
    assert files["index.md"].startswith('---\nokf_version: "0.2"')
    assert "(release-the-shop.md)" in files["50-procedures/checklists/index.md"]
    assert "private" not in str(files)
    assert call("export", "--okf", home / "all", "--personal")["notes"] == 3

    call("init", home / "second", "--default")
    back = call("import", home / "bundle", "--yes")
    assert back["layers"] == {"procedure": 1, "evaluation": 1}
    assert call("show", "release-the-shop")["backlinks"]
    assert findings("validate") == []


def test_what_was_only_staged_is_filed_by_a_later_import_also_after_a_move(home, vault):
    write(
        home / ".hermes/memories/USER.md",
        "The user cycles to work.\n§\nContracts are under 01-legal/.",
    )
    stage_new_entries(open_vault(Config()))
    call("archive", call("inbox")["items"][0]["path"])
    call("init", shutil.move(vault, home / "moved"), "--default")

    assert call("import", "--yes")["counts"] == {"filed": 1, "skipped": 1}
    assert call("inbox")["items"] == []
