import os
import unicodedata

import pytest

from tests.support.files import TOKEN, add_note, note_text, tree, write
from tests.support.terminal import akm, call, codes, error_of

PATH = "20-knowledge/a.md"


def found(*arguments):
    return [hit["path"] for hit in call("search", *arguments)["results"]]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        (
            "Codex는 배포를 마치면 알림을 보낸다",
            ["배포", "알림이", "codex", "배포했어요", "보내는"],
        ),
        (
            "규칙을 데이터베이스마이그레이션 책을 회의를",
            ["규칙은", "마이그레이션", "데이터베이스는", "책은", "회의"],
        ),
        (unicodedata.normalize("NFD", "규칙을 지킨다"), ["규칙"]),
        ("Deployments were retried twice", ["how do I retry a deployment?", "RETRIES"]),
        ("設計の原則を守る。部署规则很重要", ["原則", "规则", "設計"]),
        ("C++ templates", ['C++ "quoted" AND -x NEAR(', "templates*", "-templates"]),
    ],
)
def test_a_query_finds_its_other_forms(vault, text, queries):
    add_note(vault, PATH, text)
    assert [found(query)[:1] for query in queries] == [[PATH]] * len(queries)


def test_a_hit_names_the_line_of_the_best_passage_and_masks_secrets(vault):
    add_note(vault, PATH, "herons\n\n" + "filler words\n" * 80 + f"grey herons nest with {TOKEN}\n")
    add_note(
        vault,
        "20-knowledge/b.md",
        "grey\n" + "filler words\n" * 80 + "herons\n" + "more filler\n" * 80 + "nest",
    )
    first, _ = call("search", "where do grey herons nest")["results"]
    assert (first["path"], first["line"], first["snippet"]) == (
        PATH,
        92,
        "grey herons nest with [secret]",
    )


def test_filters_compose_and_a_conflict_copy_is_no_second_fact(vault):
    add_note(vault, PATH, "herons", tags="[birds/wading]")
    add_note(vault, "20-knowledge/a (conflicted copy 1).md", "herons")
    run = call("route", "--as", "run", "--project", "Lake Survey", "Counted herons.")["path"]
    assert sorted(found("herons")) == [PATH, run]
    assert found("herons", "--tag", "birds") == found("herons", "--layer", "knowledge") == [PATH]
    assert found("herons", "--project", "lake-survey") == [run]
    assert found("herons", "--tag", "birds", "--layer", "action") == []
    assert len(found("herons", "--limit", "1")) == 1
    assert error_of("search", "x", "--layer", "nope")["code"] == "layer-unknown"


def test_an_edit_shows_in_the_very_next_search(vault):
    note = add_note(vault, PATH, "herons")
    assert found("herons") == [PATH]
    times = note.stat()
    note.write_text(note.read_text().replace("herons", "egrets"))
    os.utime(note, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (found("herons"), found("egrets")) == ([], [PATH])
    note.unlink()
    assert found("egrets") == []


@pytest.mark.parametrize("damage", ["garbage", "half", "middle", "deleted", "old", "unwritable"])
def test_a_damaged_cache_changes_no_result(vault, damage):
    def results():
        return call("search", "herons"), call("validate"), call("show", "a"), call("graph")

    add_note(vault, PATH, "herons [[missing]]")
    results()
    old = tree(vault / ".akm")
    add_note(vault, "20-knowledge/b.md", "herons too [[a]]")
    expected = results()
    for file in (vault / ".akm").glob("*.sqlite"):
        data = file.read_bytes()
        file.unlink()
        damaged = {"garbage": b"junk" * 99, "half": data[: len(data) // 2], "old": old[file.name]}
        damaged["middle"] = data[:8192] + b"\xff" * (len(data) - 8192)
        if damage == "unwritable":
            file.mkdir()
        elif damage in damaged:
            file.write_bytes(damaged[damage])
    assert results() == expected


def test_show_prints_one_section_with_backlinks(vault):
    add_note(vault, PATH, "## One\n\nfirst\n\n### Deeper\n\nsecond\n\n## Two\n\nthird\n")
    add_note(vault, "20-knowledge/b.md", "[[a#One]]")
    shown = call("show", "[[a#one]]")
    assert (shown["line"], shown["text"]) == (10, "## One\n\nfirst\n\n### Deeper\n\nsecond")
    assert shown["backlinks"] == [{"path": "20-knowledge/b.md", "line": 10}]


def test_an_item_is_shown_with_only_the_links_to_that_item(vault):
    add_note(vault, PATH, "- first ^aaa111\n- second ^bbb222\n")
    add_note(vault, "20-knowledge/b.md", "[[a]]\n[[a#^bbb222]]\n[[a#^aaa111]]\n[[c#^aaa111]]\n")
    add_note(vault, "20-knowledge/c.md", "- another ^aaa111\n")

    assert call("show", "a#^aaa111")["backlinks"] == [{"path": "20-knowledge/b.md", "line": 12}]
    assert [link["line"] for link in call("show", "a")["backlinks"]] == [10, 11, 12]


def test_the_graph_answers_its_questions(vault):
    for name, body in {
        "a": "[[b]] [[old]] [[compiled]]",
        "b": "[[c]]",
        "c": "",
        "d": "[[c]]",
        "alone": "",
    }.items():
        add_note(vault, f"20-knowledge/{name}.md", body)
    add_note(vault, "90-archive/old.md", trustLevel="deprecated")
    for name in ("compiled", "raw"):
        write(vault / f"10-sources/{name}.md", "text")

    graph = call("graph")

    assert graph["orphans"] == ["10-sources/raw.md", "20-knowledge/alone.md"]
    assert graph["hubs"][0] == {"path": "20-knowledge/c.md", "backlinks": 2}
    assert graph["uncompiled"] == ["10-sources/raw.md"]
    assert graph["deprecated"] == [{"path": "90-archive/old.md", "dependents": [PATH]}]
    assert call("graph", "b")["linked_from"] == [PATH]
    assert [path[-4] for path in call("graph", "a", "d")["path"]] == list("abcd")
    assert call("graph", "a", "alone")["path"] == []


def test_the_root_index_stays_within_its_budget(home, vault):
    for number in range(200):
        write(
            vault / f"20-knowledge/n{number}.md",
            note_text(PATH, description="A fairly long description of it."),
        )
    call("validate", "--fix")
    filed = call("route", "--as", "concept", "Herons wade.")
    call("route", "--as", "concept", "Egrets too.")
    call("undo", filed["change"])

    assert len((vault / "99-system/INDEX.md").read_text()) < 1000
    assert (vault / "20-knowledge/INDEX.local.md").read_text().count("\n- [[") == 201
    assert codes("validate") == []


def test_an_existing_index_is_split_on_approval_and_loses_no_line(home):
    root = home / "old"
    write(root / "99-system/INDEX.md", "# Mine\n\nMy own remark.\n\n## 20-knowledge\n\n")
    for number in range(400):
        add_note(root, f"20-knowledge/note-{number}.md")
    with (root / "99-system/INDEX.md").open("a") as index:
        index.write("  a remark under the last one\n")
    before = set((root / "99-system/INDEX.md").read_text().splitlines())
    call("init", root)
    call("route", "--as", "concept", "Herons wade.")
    assert error_of("validate", "--split-index")["code"] == "approval-required"

    assert call("validate", "--split-index", "--yes")["findings"] == []

    texts = [
        (root / name).read_text() for name in ("99-system/INDEX.md", "20-knowledge/INDEX.local.md")
    ]
    assert len(texts[0]) < 8000
    assert before <= set("".join(texts).splitlines())


def test_brief_has_what_a_session_needs_and_the_same_bytes_each_time(home, vault, monkeypatch):
    call("route", "--as", "preference", "Call me Owl.")
    call("route", "--as", "memory", "Ask before deleting.")
    call("route", "--project", "shop", "It uses pnpm.")
    call("learn", "open", "It broke.", "--cause", "rubric")
    (home / "shop/src").mkdir(parents=True)
    call("adapters", "install", "codex", "--project-dir", home / "shop", "--project", "shop")
    assert "- It uses pnpm." not in call("brief")["text"]
    monkeypatch.chdir(home / "shop/src")

    text, shared = akm("brief").out, akm("brief", "--shared").out

    assert text.startswith(f"akm vault: {vault}\nNeeds attention: open failures: 1")
    assert all(
        part in text
        for part in (
            "Call me Owl.",
            "Ask before deleting.",
            "- It uses pnpm.",
            "Went wrong before: It broke.",
        )
    )
    assert akm("brief").out == text
    assert "Ask before deleting." not in shared
    assert "Owl" not in shared
    assert "[[me" not in shared


@pytest.mark.parametrize("line", ["- a rule of some length\n", "- 꽤 길게 적어 둔 규칙 하나\n"])
def test_brief_names_what_does_not_fit(vault, line):
    for number in range(40):
        add_note(vault, f"40-memory/file-{number}.md", line * 60)
    reply = call("brief")
    assert len(reply["text"]) <= 8000
    assert len(reply["text"].encode()) < 10_000
    assert "40-memory/file-9.md" in reply["omitted"]
    assert "more in @preferences" in reply["text"]


def test_install_warns_where_chats_lack_a_shared_block(home, vault, entry_files):
    write(home / ".openclaw/openclaw.json", "{channels: {discord: {enabled: true}}}")
    assert codes("adapters", "install", "openclaw") == ["personal-context"]
    assert codes("adapters", "install", "openclaw", "--shared") == []
    assert " --shared`" in entry_files["openclaw"].read_text()


def test_the_hermes_hook_answers_once_and_audit_says_when_it_will_not_fire(vault, entry_files):
    def hook(first):
        event = f'{{"extra": {{"is_first_turn": {first}}}}}'
        return akm("hook", "prompt", "--runtime", "hermes", "--vault", vault, stdin=event).out

    assert hook("true").startswith('{"context": "akm vault:')
    assert hook("false") == ""
    call("adapters", "install", "--hook")
    assert codes("audit").count("hook-inactive") == 2
