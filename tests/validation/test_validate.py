import codecs
import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from akm.validation.fields import is_plainly_valid
from akm.vault.layers import NOTE_SCHEMA
from tests.support.files import TOKEN, add_note, note_text, tree, write
from tests.support.terminal import akm, call, codes, findings

PATH = "20-knowledge/concepts/note.md"


@pytest.mark.parametrize(
    ("path", "body", "fields", "code", "line"),
    [
        (PATH, "", {"trustLevel": "sure"}, "schema", 5),
        (PATH, "", {"akmType": "run"}, "schema", 4),
        (PATH, "", {"description": None}, "schema", 1),
        (PATH, "", {"date created": "2026-02-30"}, "schema", 6),
        (PATH, "", {"date created": "01/05/2026"}, "schema", 6),
        (PATH, "", {"akmLayer": "action", "akmType": "run"}, "layer-mismatch", 3),
        (PATH, "", {"title": "Deploy: step #2"}, "frontmatter-invalid", 8),
        (PATH, "", {"description": '"never closed'}, "frontmatter-invalid", 2),
        (PATH, "", {"tags": "[a]\ntags: [b]"}, "frontmatter-invalid", 9),
        (PATH, "", {"deep": "[" * 5000 + "]" * 5000}, "frontmatter-invalid", 8),
        (PATH, "```\n[[ -d build ]]\n```\n`[[ -f x ]]` and [[missing]]\n", {}, "link-broken", 13),
        (PATH, f"a\n{TOKEN}\n", {}, "secret", 11),
        ("10-sources/a.md", "", {}, "schema", 1),
        (
            "10-sources/a.md",
            "x",
            {"sourcePath": "u", "akmSourceHash": "sha256:0"},
            "source-modified",
            11,
        ),
        ("40-memory/a.md", "- see [[gone]]\n", {}, "pointer-broken", 10),
        ("40-memory/a.md", "- see [[operating-rules#^gone]]\n", {}, "pointer-broken", 10),
        ("40-memory/a.md", "- a\n- b\n  c\n  d\n  e\n", {}, "memory-too-long", 11),
        ("90-archive/a.md", "", {}, "schema", 5),
        ("20-knowledge/a.sync-conflict-20260105-101500-ABCDEFG.md", "", {}, "conflict-copy", None),
        ("20-knowledge/a (conflicted copy 2026-01-05).md", "", {}, "conflict-copy", None),
    ],
)
def test_a_fault_is_one_finding_on_its_line(vault, path, body, fields, code, line):
    add_note(vault, path, body, **fields)
    [finding] = findings("validate")
    assert (finding["code"], finding["path"], finding["line"]) == (code, path, line)
    assert TOKEN not in finding["message"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("", "frontmatter-missing"),
        ("# Only a body\n", "frontmatter-missing"),
        ("---\n- a\n- list\n---\n", "frontmatter-invalid"),
        ("---\ndescription: never closed\n", "frontmatter-invalid"),
        (
            "---\na: &a [x, x]\n"
            + "".join(
                f"{b}: &{b} [{f'*{a}, ' * 9}]\n"
                for a, b in zip("abcdefgh", "bcdefghi", strict=True)
            )
            + "---\n",
            "frontmatter-invalid",
        ),
        (b"\0\1\2\3binary\0\0", "not_checked"),
    ],
)
def test_one_bad_note_never_hides_the_others(vault, content, code):
    write(add_note(vault, PATH), content)
    add_note(vault, "20-knowledge/other.md", "[[missing]]")
    assert codes("validate") == sorted([code, "link-broken"])


def test_findings_read_as_path_line_code_message_and_set_the_status(vault):
    add_note(vault, PATH, "[[missing]]")
    assert akm("validate").out.startswith(f"{PATH}:10: link-broken [[missing]] leads nowhere")
    assert (akm("validate").status, akm("validate", "--strict").status) == (0, 1)
    write(vault / PATH, "no header")
    assert akm("validate").status == 1


def test_links_resolve_by_path_stem_alias_and_heading(vault):
    add_note(
        vault,
        f"20-knowledge/{unicodedata.normalize('NFD', '규칙')}.md",
        "# The Heading\n",
        aliases="[Nick]",
    )
    write(vault / "20-knowledge/picture.png", b"\0")
    links = "[[규칙]] [[20-knowledge/규칙.md#a]] [[nick|x]] ![[picture.png]] [[the heading]] [[#own]] [[../규칙]]"
    add_note(vault, PATH, f"{links}\n| [[규칙\\|cell]] |\n[[ROUTER]] [[20-knowledge/tools/]]")
    write(vault / "10-sources/raw.md", "[[unchecked]]")
    assert codes("validate") == ["link-alias", "link-alias"]


def test_a_shared_stem_makes_links_ambiguous(vault):
    add_note(vault, PATH)
    add_note(vault, "60-actions/Note.md", "[[note]] is the one beside it, and [[concepts/note]]")
    add_note(vault, "50-procedures/other.md", "[[note]]")
    assert codes("validate") == ["link-ambiguous", "stem-duplicate"]


def test_the_inbox_has_seven_days(vault):
    write(vault / "00-inbox/new.md", "anything")
    os.utime(write(vault / "00-inbox/old.md", "anything"), (0, 1e9))
    assert [(f["code"], f["path"]) for f in findings("validate")] == [
        ("inbox-overdue", "00-inbox/old.md")
    ]


CLEAN = note_text(PATH, "본문 [[operating-rules]]\n", description="배포 규칙", content="no")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        f"\n \n{CLEAN}".encode(),
        CLEAN.replace("2026-01-05", '"2026-01-05T09:30+09:00"')
        .replace("content: no", "tags:")
        .encode(),
    ],
)
def test_a_file_as_people_save_it_is_read_like_the_clean_one(vault, saved):
    write(add_note(vault, PATH), saved)
    assert codes("validate") == []


def test_a_file_in_a_code_page_is_read_like_the_clean_one_and_named(vault):
    write(add_note(vault, PATH), CLEAN.encode("cp949"))
    assert codes("validate") == ["encoding-guessed"]


def test_odd_files_cause_no_crash_and_no_finding(home, vault):
    for name in (".trash/x.md", "20-knowledge/.md", "20-knowledge/README.md", ".obsidian/a.md"):
        write(vault / name, "anything")
    (vault / "20-knowledge/loop").symlink_to(vault)
    (vault / "20-knowledge/out.md").symlink_to(write(home / "outside.md", TOKEN))
    os.mkfifo(vault / "20-knowledge/pipe.md")
    add_note(vault, PATH, "A long line. " * 50_000)
    before = tree(vault)
    assert codes("validate", "--fix") == []
    assert tree(vault) == before


def test_a_file_that_is_not_downloaded_is_not_checked(vault):
    add_note(vault, PATH).rename(vault / "20-knowledge/concepts/.note.md.icloud")
    assert codes("validate", "--fix") == ["not_checked"]


def test_fix_touches_only_the_lines_that_have_one_right_answer(vault):
    text = "---\r\n# why\r\nzeta: 1\r\ndescription: 규칙\r\ntrustLevel: Reviewed # sure\r\n"
    text += "date created: 2026/1/5\r\ndate modified: 2026-01-06\r\n---\r\n본문"
    note = write(vault / "20-knowledge/tools/a.md", text.encode("cp949"))
    add_note(vault, "20-knowledge/gone.md").unlink()

    findings = call("validate", "--fix")["findings"]

    assert [finding["code"] for finding in findings] == ["encoding-guessed"]
    expected = text.replace("Reviewed", "reviewed").replace("2026/1/5", "2026-01-05")
    assert note.read_bytes().decode("cp949") == expected.replace(
        "06\r\n", "06\r\nakmLayer: knowledge\r\nakmType: tool\r\n"
    )
    index = (vault / "99-system/INDEX.md").read_text()
    assert "- [[a]] — 규칙" in index
    assert "gone" not in index


def test_a_listed_directory_covers_all_below_it(vault):
    write(vault / "20-knowledge/tools/deep/a.md", note_text(PATH))
    write(vault / "99-system/INDEX.local.md", "- `20-knowledge/tools/` — tools\n")
    assert codes("validate") == []


def test_many_findings_are_grouped_and_can_be_accepted_with_a_reason(vault):
    for number in range(30):
        add_note(vault, f"20-knowledge/n{number}.md", f"[[later-{number}]]")
    assert "… and 10 more link-broken" in akm("validate").out

    call("validate", "--accept", "link-broken", "--reason", "still to write")
    add_note(vault, PATH, "[[newer]]")

    assert [finding["path"] for finding in findings("validate")] == [PATH]
    assert "still to write" in (vault / "99-system/SET-ASIDE.md").read_text()


VALID = {"description": "d", "akmLayer": "knowledge", "akmType": "tool", "trustLevel": "raw"}
VALID |= {"date created": "2026-01-05", "date modified": "2026-01-05"}
VALUES = [
    None,
    " ",
    "x",
    "source",
    "context",
    "draft",
    "Merge",
    "2026-03-04T10:00Z",
    "2026-13-01",
    ["a"],
    {"a": "b"},
]


@given(
    st.dictionaries(
        st.sampled_from([*NOTE_SCHEMA["properties"], "other"]), st.sampled_from(VALUES), max_size=3
    )
)
def test_the_quick_check_agrees_with_jsonschema(changes):
    fields = {key: value for key, value in (VALID | changes).items() if value is not None}
    assert is_plainly_valid(fields) == Draft202012Validator(NOTE_SCHEMA).is_valid(fields)
