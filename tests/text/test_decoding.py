import pytest

from akm.text import decoding
from akm.text.one_line import one_line
from tests.support.files import add_note, note_text, write
from tests.support.terminal import akm, call, codes


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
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


@pytest.mark.parametrize(
    ("text", "encoding"), [("존댓말을 쓴다.", "cp949"), ("Don’t push the résumé.", "cp1252")]
)
def test_a_code_page_is_named(vault, text, encoding):
    routed = akm("route", "--as", "concept", "-", stdin=text.encode(encoding))
    assert f"read as {encoding}" in routed.err
    note = add_note(vault, "20-knowledge/a.md", text)
    write(note, note.read_text().encode(encoding))
    assert codes("validate") == ["encoding-guessed"]


@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "gbk", "big5", "cp932"])
def test_a_file_in_another_code_page_is_doubted_and_keeps_its_bytes(encoding):
    data = "Proszę. Проверь сборку. 請用中文回答。\r\n".encode(encoding, "ignore")
    file = decoding.decode(data)
    assert "save it as UTF-8" in file.doubt
    assert file.encode(file.with_own_line_ends(file.text + "More.\n")) == data + b"More.\r\n"


def test_a_byte_that_fits_no_encoding_is_reported_and_kept():
    data = "배포 규칙을 지킨다.".encode() + b"\x81\xff"
    file = decoding.decode(data)
    assert file.text.startswith("배포 규칙을 지킨다.")
    assert "cannot be read" in file.doubt
    assert file.encode(file.raw) == data


def test_a_log_with_colour_codes_is_text():
    log = "\x1b[31mFAILED\x1b[0m 배포\x08\x07\n"
    assert decoding.decode(log.encode()).text == log


def test_colour_codes_stay_in_the_body_and_out_of_its_description(vault):
    text = "\x1b[32mShip on Monday.\x1b[0m"
    reply = call("route", "--as", "concept", "-", stdin=text.encode())
    saved = (vault / reply["path"]).read_text()
    assert 'description: "Ship on Monday."' in saved
    assert text in saved
    assert one_line(text) == "Ship on Monday."


def test_too_little_korean_to_tell_the_code_page_by_loses_no_byte(vault):
    note = add_note(vault, "20-knowledge/a.md", "본문\n", trustLevel="reviewed")
    write(note, note.read_text().encode("cp949"))
    assert codes("validate") == ["encoding-guessed"]
    call("route", "--into", "a", "More.")
    assert "본문\n\n- More." in note.read_text("cp949")


def test_a_batch_in_a_code_page_is_named(home, vault):
    row = '{"text": "배포 전에 빌드를 확인한다.", "as": "preference"}'
    batch = write(home / "batch.jsonl", row.encode("cp949"))
    assert "read as cp949" in akm("route", "--batch", batch).err


@pytest.mark.parametrize("charset", ["euc-kr", "windows-1252"])
def test_a_note_that_only_mentions_an_encoding_takes_korean_as_utf8(vault, charset):
    note = add_note(vault, "20-knowledge/a.md", f'<meta charset="{charset}">\n')
    call("route", "--into", "a", "한글")
    assert "한글" in note.read_text("utf-8")


def test_warm_commands_ask_only_for_the_encoding_of_a_note_that_was_edited(vault, monkeypatch):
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
    encoding_of = decoding.encoding_of

    def ask(data):
        asked.append(data)
        return encoding_of(data)

    monkeypatch.setattr("akm.vault.cache.encodings.encoding_of", ask)
    monkeypatch.setattr(decoding, "encoding_of", ask)
    write(note, note.read_text() + "고친 줄\n")

    call("route", "--as", "concept", "Herons wade.")
    assert "존댓말을 쓴다." in call("brief")["text"]
    assert call("search", "고친")["results"]
    assert asked == [note.read_bytes()]


def test_a_note_saved_again_in_another_encoding_is_read_anew(vault):
    note = add_note(vault, "20-knowledge/a.md", "배포 규칙을 지킨다.\n")
    text = note.read_text()
    for encoding in ("utf-8", "cp949", "utf-8-sig", "utf-16", "utf-8"):
        write(note, text.encode(encoding))
        assert call("show", "a")["text"] == text
