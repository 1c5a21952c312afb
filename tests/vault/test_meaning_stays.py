"""What a note says must not change by what akm adds to it, or takes out of it."""

import json

import pytest

from akm.text.remark import without_remarks
from tests.support.files import PROCEDURE, add_note, write
from tests.support.terminal import akm, call, codes, error_of

USER = "30-context/users/me.md"


@pytest.mark.parametrize(
    "theirs", ["\n## Never do\n\n- Force push\n", "\n**Never:**\n- Force push\n"]
)
def test_a_new_item_stands_under_no_heading_or_lead_in_of_the_users(vault, theirs):
    call("route", "--as", "preference", "Use tabs.")
    before = write(vault / USER, (vault / USER).read_text() + theirs).read_text()

    reply = call("route", "--as", "preference", "Write tests first.")

    assert without_remarks((vault / USER).read_text()).endswith(
        f"- Write tests first. ^{reply['item']}\n{theirs}"
    )
    call("undo", reply["change"])
    assert (vault / USER).read_text() == before


def test_an_addition_goes_to_the_section_named_or_to_one_of_its_own(vault):
    note = add_note(
        vault, "50-procedures/workflows/release.md", "## Steps\n\n- Tag.\n\n## Never\n\n- Force.\n"
    )

    step = call("route", "--into", "release#steps", "Push.")["item"]
    first, second = (
        call("route", "--into", "release", text)["item"] for text in ("Tell.", "Rest.")
    )

    assert without_remarks(note.read_text()).endswith(
        f"- Tag.\n- Push. ^{step}\n\n## Never\n\n- Force.\n\n## Additions\n\n- Tell. ^{first}\n- Rest. ^{second}\n"
    )
    assert "no section `Stepps`" in error_of("route", "--into", "release#Stepps", "x")["message"]


def test_an_item_keeps_its_id_and_its_exception(vault):
    reply = call("route", "--as", "preference", "Never deploy on Friday.")
    write(vault / USER, (vault / USER).read_text() + "  - except for hotfixes\n")

    assert error_of("undo", reply["change"], status=1)["code"] == "edited-since"
    assert "hotfixes" in call("show", f"me#^{reply['item']}")["text"]
    call("archive", f"me#^{reply['item']}")
    assert "Friday.\n  - except for hotfixes" in (vault / "90-archive/me-retired.md").read_text()
    assert "hotfixes" not in (vault / USER).read_text()


@pytest.mark.parametrize(
    ("written", "after"),
    [("'[[old]]'", "'[[Bob''s notes]]'"), ('"it\'s [[old]]"', "\"it's [[Bob's notes]]\"")],
)
def test_a_header_survives_a_name_with_an_apostrophe(vault, written, after):
    old = add_note(vault, "20-knowledge/old.md")
    write(old, old.read_text().replace("---\n", "---\naliases:\n  # mine\n  - older\n", 1))
    note = add_note(vault, "20-knowledge/r.md", PROCEDURE)
    write(note, note.read_text().replace("---\n", f"---\nup: {written}\n", 1))

    moved = call("mv", "old", "Bob's notes")

    assert f"up: {after}\n" in note.read_text()
    assert "# mine\n" in (vault / moved["path"]).read_text()
    assert set(codes("validate")) <= {"index-missing"}


def test_an_imported_canvas_follows_its_notes(home, vault):
    write(home / "o/a/note.md", "Herons wade. See [[board.canvas]].")
    write(home / "o/b/note.md", "Egrets are white.")
    write(
        home / "o/board.canvas",
        json.dumps({"nodes": [{"file": "a/note.md"}, {"text": "[[b/note]]"}]}),
    )

    places = {
        line["origin"]: line["path"] for line in call("import", home / "o", "--yes")["entries"]
    }

    card, text = json.loads((vault / places["~/o/board.canvas"]).read_text())["nodes"]
    assert card["file"] == places["~/o/a/note.md"]
    assert "Egrets" in call("show", text["text"])["text"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Il caffè è pronto.", "cp1252"),
        ("Le café a été créé à Paris.", "cp1252"),
        ("배포 전에 빌드를 확인한다.", "cp949"),
    ],
)
def test_a_short_text_in_a_code_page_is_imported_right(home, vault, text, encoding):
    write(home / "o/i.md", text.encode(encoding))

    reply = call("import", home / "o", "--yes")

    assert text in (vault / reply["entries"][0]["path"]).read_text()
    assert [f["code"] for f in reply["findings"]] == ["encoding-guessed"]


VALUE = "Xk9vQ2mLp7" + "Rt4ZwaB3"


@pytest.mark.parametrize(
    "text",
    [
        f"password:: {VALUE}",
        f"密码：{VALUE}",
        f"password: \x1b[31m{VALUE}\x1b[0m",
        f"password:\xa0{VALUE}",
        f"ghp\\_{VALUE}{VALUE}",
        json.dumps({"text": f'api_key = "{VALUE}"'}),
        f"name,url,username,password\nx,https://a.example,bob,{VALUE}\n",
        f'password: str = "{VALUE}"',
    ],
)
def test_markup_hides_no_secret(vault, text):
    add_note(vault, "20-knowledge/by-hand.md", text)

    assert call("route", "--as", "concept", text, status=1)["outcome"] == "refused"
    assert "secret" in codes("validate")
    assert VALUE[3:] not in akm("show", "by-hand").out
