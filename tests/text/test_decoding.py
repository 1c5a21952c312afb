import pytest

from akm.text import decoding
from tests.support.files import add_note, note_text, write
from tests.support.terminal import akm, call, codes


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Proszę odpowiadać krótko.", "cp1250"),
        ("Her zaman Türkçe yanıt ver.", "cp1254"),
        ("请用中文回答。", "gbk"),
        ("請用中文回答。", "big5"),
        ("존댓말을 쓴다.", "cp949"),
        ("Don’t push the résumé.", "cp1252"),
        ("존댓말을 쓴다.", "utf-16-be"),
        ("MZ세대는 짧은 답을 좋아한다.", "utf-8"),
        ("BM25 ranks by rarity.", "utf-8"),
    ],
)
def test_short_text_is_read_as_it_was_saved(vault, text, encoding):
    reply = call("route", "--as", "preference", "-", stdin=text.encode(encoding))
    assert text in (vault / reply["path"]).read_text()


def test_an_unlikely_code_page_is_named(vault):
    text = "Proszę odpowiadać krótko."
    assert "read as cp1250" in akm("route", "--as", "concept", "-", stdin=text.encode("cp1250")).err
    note = add_note(vault, "20-knowledge/a.md", text)
    write(note, note.read_text().encode("cp1250"))
    assert codes("validate") == ["encoding-guessed"]


def test_a_note_that_only_mentions_an_encoding_takes_korean_as_utf8(vault):
    note = add_note(vault, "20-knowledge/a.md", '<meta charset="euc-kr">\n')
    call("route", "--into", "a", "한글")
    assert "한글" in note.read_text("utf-8")


def test_warm_commands_do_not_ask_for_an_encoding_again(vault, monkeypatch):
    write(
        vault / "40-memory/old.md",
        note_text("40-memory/old.md", "- 존댓말을 쓴다.\n").encode("cp949"),
    )
    note = add_note(vault, "20-knowledge/a.md")
    commands = (
        ["route", "--as", "preference", "Tabs."],
        ["validate"],
        ["brief"],
        ["search", "tabs"],
    )
    for command in commands:
        akm(*command)
    asked = []
    monkeypatch.setattr("akm.vault.cache.encodings.encoding_of", asked.append)
    monkeypatch.setattr(decoding, "encoding_of", asked.append)
    write(note, note.read_text() + "고친 줄\n")

    call("route", "--as", "concept", "Herons wade.")
    assert "존댓말을 쓴다." in call("brief")["text"]
    assert call("search", "고친")["results"]
    assert asked == []


def test_a_note_saved_again_in_another_encoding_is_read_anew(vault):
    note = add_note(vault, "20-knowledge/a.md", "배포 규칙을 지킨다.\n")
    text = note.read_text()
    for encoding in ("utf-8", "cp949", "utf-8-sig", "utf-16", "utf-8"):
        write(note, text.encode(encoding))
        assert call("show", "a")["text"] == text
