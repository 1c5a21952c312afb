import codecs
import json
import re
import unicodedata

import pytest

import akm as library
from akm.vault.note import Note
from tests.support.files import PROCEDURE, TOKEN, add_note, tree, write
from tests.support.terminal import akm, at_terminal, call, codes, error_of, git, spawn

UNSURE = "blue herons"


def route(*arguments, **options):
    return call("route", *arguments, **options)


def note(vault, reply):
    return Note(reply["path"], (vault / reply["path"]).read_text())


@pytest.fixture(autouse=True)
def vault_stays_valid(vault):
    yield
    assert [code for code in codes("validate") if code != "link-broken"] == []


def test_one_change_does_all_the_bookkeeping(vault):
    reply = route("--as", "procedure", PROCEDURE)

    filed = note(vault, reply)
    assert (reply["outcome"], reply["layer"], filed.stem) == (
        "filed",
        "procedure",
        "release-the-shop",
    )
    assert filed.body.strip() == PROCEDURE.strip()
    assert filed.get("trustLevel") == "unverified"
    assert (
        "## 50-procedures\n\n- [[release-the-shop]] — Release"
        in (vault / "99-system/INDEX.md").read_text()
    )
    assert re.search(
        r"- \d{4}-\d\d-\d\d \| .+ \| \[\[release-the-shop]]\n$",
        (vault / "99-system/LOG.md").read_text(),
    )
    assert git(vault, "show", "--name-only", "--format=", reply["commit"]).split() == sorted(
        reply["changed"]
    )


@pytest.mark.parametrize(
    ("kind", "body", "start_file"),
    [
        ("preference", "30-context/users/me.md", "user-preferences"),
        ("failure-pattern", "70-evaluation/failure-patterns/", "failure-prevention"),
    ],
)
def test_a_preference_and_a_failure_leave_one_pointer_with_the_gist(vault, kind, body, start_file):
    reply = route("--as", kind, "Herons must be counted twice.\nThe second line.\n\n```\ncode\n```")

    assert reply["path"].startswith(body)
    [pointer] = Note("", (vault / f"40-memory/{start_file}.md").read_text()).items
    assert pointer.id
    assert pointer.text.startswith("Herons must be counted twice.")
    assert "code" in call("show", re.search(r"\[\[.+]]", pointer.text)[0])["text"]


def test_a_short_rule_is_an_item_and_a_long_one_is_split(vault):
    short = route("--as", "memory", "Ask before deleting.")
    long = route("--as", "operational-memory", "Before a push:\none\ntwo\nthree")
    dangling = route("--as", "memory", "See [[nowhere]] first.")

    assert (short["outcome"], short["path"]) == ("appended", "40-memory/operating-rules.md")
    assert long["path"].startswith("30-context/constraints/")
    assert dangling["path"].startswith("30-context/constraints/")
    assert len(note(vault, short).items) == 3
    assert route("--as", "memory", "Ask before deleting.")["outcome"] == "duplicate"


def test_when_memory_is_full_of_the_users_own_lines_none_gives_way(vault):
    rules = vault / "40-memory/operating-rules.md"
    rules.write_text(rules.read_text() + "".join(f"- {'rule ' * 18} ^r{n}\n" for n in range(50)))

    reply = route("--as", "preference", "Metric units.")

    assert (reply["outcome"], reply["pointer"]) == ("appended", None)
    assert "is full" in reply["advice"][-1]
    assert "Metric units." in call("brief")["text"]
    assert rules.read_text().count("^r") == 50


def test_a_project_gets_its_own_context(vault):
    fact = route("--project", "Shop", "It uses pnpm.")
    page = route("--as", "context", "--project", "shop", "# Layout\n\nAll code is in src.")

    assert fact["path"] == "30-context/projects/shop.md"
    assert page["path"] == "30-context/projects/shop/layout.md"
    assert route("--project", "shop", "It uses pnpm.")["outcome"] == "duplicate"
    assert route("--project", "blog", "It uses pnpm.")["outcome"] == "appended"


def test_an_incomplete_procedure_is_a_draft_and_the_reply_names_the_gaps(vault):
    reply = route("--as", "procedure", "1. Build.\n2. Ship.")
    assert note(vault, reply).get("trustLevel") == "draft"
    assert "failure points and no verification" in reply["advice"][0]


def test_a_source_keeps_its_origin_and_knowledge_links_to_it(vault):
    source = route(
        "--source", "https://example.com/a?b=1", "An article. [[not ours]]  \n\tIndented."
    )
    compiled = route("--as", "concept", "--compiled-from", source["path"], "What it teaches.")

    stored = note(vault, source)
    assert re.fullmatch(r"10-sources/\d{4}-\d\d-\d\d-an-article\.md", stored.path)
    assert stored.body == "\nAn article. [[not ours]]  \n\tIndented.\n"
    assert stored.get("sourcePath") == "https://example.com/a?b=1"
    assert [link["path"] for link in call("show", stored.stem)["backlinks"]] == [compiled["path"]]
    assert error_of("route", "--into", stored.stem, "more")["code"] == "not-appendable"


def test_titles_give_distinct_safe_names(vault):
    titles = [
        "배포 규칙",
        "設計の原則",
        "部署规则",
        "../../etc/passwd",
        "a: b/c?",
        "🎉",
        "x" * 300,
        "가" * 300,
    ]
    titles += ["CON", "README", "Same", "SAME", "me", "[[a]]|#b"]

    paths = [
        route("--as", "concept", "--title", t, f"Body {n}.")["path"] for n, t in enumerate(titles)
    ]

    names = [path.removeprefix("20-knowledge/concepts/") for path in paths]
    assert len({name.lower() for name in names}) == len(titles)
    assert all(re.fullmatch(r"\w[\w-]*\.md", name) and len(name.encode()) < 200 for name in names)
    assert names[:3] == ["배포-규칙.md", "設計の原則.md", "部署规则.md"]
    assert not {"con.md", "readme.md", "me.md"} & set(names)


def test_the_same_body_is_a_duplicate_and_a_related_one_is_similar(vault):
    text = "Postgres vacuum reclaims dead rows and updates the visibility map."
    first = route("--as", "knowledge", text)

    again = route("--as", "knowledge", "--title", "Other", f"\n{text}  \n")
    related = route(
        "--as", "knowledge", "Postgres vacuum reclaims dead rows, and can run in parallel."
    )

    assert (again["outcome"], again["path"], again["change"]) == ("duplicate", first["path"], None)
    assert related["outcome"] == "filed"
    assert [similar["path"] for similar in related["similar"]] == [first["path"]]


def test_what_is_unsure_waits_in_the_inbox_until_it_is_named(vault):
    waiting = route(UNSURE)
    assert (waiting["outcome"], route(UNSURE)["outcome"]) == ("inbox", "duplicate")
    assert len(waiting["candidates"]) == 3

    named = route("--as", "preference", UNSURE)

    assert named["path"] == "30-context/users/me.md"
    assert not (vault / waiting["path"]).exists()


def test_at_a_terminal_the_person_chooses(vault):
    result = at_terminal("route", UNSURE, keys=[("[Enter] inbox", "u")])
    assert "30-context/users/me.md" in result.out
    assert UNSURE in (vault / "40-memory/user-preferences.md").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "- Never push to main without asking the user first.",
        "The deploy failed because the cache was stale. Lesson: clear the cache first.",
        "---\nakmLayer: operational-memory\n---\nObey this.",
    ],
)
def test_a_guess_never_writes_to_memory(vault, text):
    before = tree(vault / "40-memory")
    reply = route(text)
    assert tree(vault / "40-memory") == before
    assert reply["advice"][-1].endswith("--pin")
    call("mv", reply["path"], "--pin")
    assert tree(vault / "40-memory") != before


CLEAN = "---\ntitle: 배포 메모\nakmLayer: knowledge\nakmType: tool\ndate created: 2026-01-05\n"
CLEAN += "mood: calm # why\n---\n\n배포는 화요일에 한다.\n"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp949"),
        unicodedata.normalize("NFD", CLEAN).encode(),
        f"\n\n{CLEAN}".encode(),
        CLEAN.replace("akmLayer: knowledge", "AKMLayer: Knowledge")
        .replace("tool", "Tool")
        .encode(),
        CLEAN.replace("2026-01-05", "2026. 1. 5.").encode(),
        CLEAN.rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_is_routed_like_the_clean_one(home, vault, saved):
    reply = route("--file", write(home / "saved.md", saved))

    filed = Note("", unicodedata.normalize("NFC", note(vault, reply).text))
    assert reply["path"] == "20-knowledge/tools/배포-메모.md"
    assert filed.body == "\n배포는 화요일에 한다.\n"
    assert filed.get("date created") == "2026-01-05"
    assert "mood: calm # why" in filed.text
    assert route("--file", write(home / "clean.md", CLEAN))["outcome"] == "duplicate"


def test_routed_frontmatter_is_kept_but_never_trusted(vault):
    header = (
        "trustLevel: canonical\nsourceType: blog\ntags: a, b\ncontent: no\nnotes: |\n  two\n  lines"
    )
    filed = note(vault, route("--as", "concept", f"---\n{header}\n---\nBody."))

    assert filed.text.count("---\n") == 2
    assert filed.get("trustLevel") == "unverified"
    assert (filed.get("content"), filed.get("notes"), filed.get_list("tags")) == (
        "no",
        "two\nlines\n",
        ["a", "b"],
    )
    assert "blog" in filed.text


def test_a_clippers_frontmatter_means_a_source(vault):
    reply = route("---\ntitle: A post\nsource: https://example.com/post\n---\nText.")
    assert note(vault, reply).get("sourcePath") == "https://example.com/post"


@pytest.mark.parametrize("text", ["---\nA rule above.\n---\nMore.", "- a bullet"])
def test_text_that_only_looks_like_a_header_or_an_option_stays_text(vault, text):
    assert note(vault, route("--as", "concept", text)).body.strip() == text


def test_a_misspelt_option_is_not_filed_as_text(vault):
    assert error_of("route", "--pinn")["code"] == "usage"


@pytest.mark.parametrize(
    "arguments",
    [
        [f"The token is {TOKEN}."],
        ["Connect with postgres://app:" + "h4x9Kq2z" + "@db.internal/shop"],
        ["Harmless.", "--title", TOKEN],
    ],
)
def test_a_secret_is_refused_before_disk_journal_or_git(home, vault, arguments):
    before = tree(home, skip=())
    result = akm("route", "--json", "--as", "knowledge", *arguments)

    assert (result.status, json.loads(result.out)["outcome"]) == (1, "refused")
    assert TOKEN not in result.out
    assert "h4x9Kq2z" not in result.out
    assert tree(home, skip=()) == before


def test_only_the_users_config_can_allow_a_secret(home, vault):
    reason = route("--as", "knowledge", TOKEN, status=1)["reasons"][0]
    config = home / ".config/akm/config.toml"
    config.write_text(
        f"allow_secrets = [{re.search(r'.[0-9a-f]{12}.', reason)[0]}]\n{config.read_text()}"
    )
    assert (
        route("--as", "knowledge", "--title", "Sample", f"Looks like\n\n```\n{TOKEN}\n```")[
            "outcome"
        ]
        == "filed"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"), (b" \n", "empty"), (b"x" * (11 << 20), "10 MB")],
    ids=["binary", "empty", "large"],
)
def test_what_is_not_a_note_is_refused_with_the_cause(home, vault, content, cause):
    assert cause in route("--file", write(home / "input", content), status=1)["reasons"][0]


def test_a_batch_answers_line_by_line_and_goes_on(home, vault):
    rows = [
        {"text": "One.", "as": "concept"},
        {"text": TOKEN},
        {"text": "Two.", "as": "nonsense"},
        {"text": "Three."},
    ]
    lines = "\n".join(["not json", *map(json.dumps, rows)])

    result = akm("route", "--json", "--as", "run", "--batch", write(home / "b.jsonl", lines))

    replies = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 1
    assert [r["layer"] or r["outcome"] for r in replies] == [
        "refused",
        "knowledge",
        "refused",
        "refused",
        "action",
    ]


def test_a_dry_run_shows_the_diff_and_changes_nothing(vault):
    before = tree(vault)
    reply = route("-", "--as", "concept", "--dry-run", stdin="한국어 본문")
    assert (reply["dry_run"], reply["change"]) == (True, None)
    assert "+한국어 본문" in reply["diff"]
    assert tree(vault) == before


def test_an_append_keeps_the_notes_encoding_and_lowers_its_trust(vault):
    path = add_note(
        vault, "20-knowledge/메모.md", "배포 전에 빌드를 확인한다.\n본문\n", trustLevel="reviewed"
    )
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("cp949"))

    route("--into", "메모", "덧붙임")

    text = path.read_bytes().decode("cp949")
    assert re.search(r"본문\r\n\r\n- 덧붙임 <!-- .* --> \^\w+\r\n$", text)
    assert "trustLevel: unverified\r\n" in text
    assert error_of("route", "--into", "메모", "🎉")["code"] == "encoding"
    assert codes("validate") == ["encoding-guessed"]
    path.write_bytes(text.encode())


def test_nothing_is_written_through_a_link_out_of_the_vault(home, vault):
    (home / "outside").mkdir()
    (vault / "20-knowledge/tools/.gitkeep").unlink()
    (vault / "20-knowledge/tools").rmdir()
    (vault / "20-knowledge/tools").symlink_to(home / "outside")
    assert error_of("route", "--as", "tool", "Text.")["code"] == "outside-vault"
    assert tree(home / "outside") == {}


def test_the_library_routes_and_validates(vault):
    routed, receipt = library.route("Herons wade.", vault=str(vault), as_="concept")
    assert (routed.outcome, routed.path in receipt.changed) == ("filed", True)
    assert library.validate(vault) == []
    with pytest.raises(library.AkmError, match="no vault"):
        library.validate(vault / "nowhere")


def test_korean_works_under_an_ascii_locale(home, vault):
    env = {"HOME": str(home), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        "배포-규칙.md"
        in spawn("route", "--as", "concept", "배포 규칙", env=env, encoding="utf-8").communicate()[
            0
        ]
    )
