"""Seeded fuzzing of the parsers that this project wrote."""

import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from akm.errors import RefusedError
from akm.text import markdown
from akm.text.decoding import decode
from akm.text.frontmatter import read_header, render, with_fields
from akm.text.header_values import parse_simple, parse_yaml
from akm.text.links import links_in, retarget
from akm.vault.items import items_in, with_item
from akm.vault.note import Note


def text_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=16).map("".join)


MARKDOWN = text_of(
    "a",
    "한",
    " ",
    "  ",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "# ",
    "```",
    "~~~",
    "`",
    "[[",
    "]]",
    "|",
    "#",
    "^x",
    "](",
    ")",
)
YAML = text_of(
    "a: ",
    "b: ",
    "x",
    "\n",
    "\n  ",
    "- ",
    " # c",
    '"',
    "'",
    "[",
    "]",
    "{",
    "}",
    "|",
    "&k ",
    "*k",
    "? ",
    ",",
)


@pytest.mark.slow
@given(
    st.binary(max_size=40)
    | st.tuples(st.text(), st.sampled_from(["utf-8-sig", "utf-16"])).map(
        lambda t: t[0].encode(t[1])
    )
)
def test_decoding_and_encoding_gives_the_same_bytes(data):
    with contextlib.suppress(RefusedError):
        file = decode(data)
        assert file.encode(file.raw) == data


@given(text_of("a", "b", "\n", "\r\n"))
def test_an_edit_keeps_each_lines_own_end(raw):
    file = decode(raw.encode())
    assert file.with_own_line_ends(file.text) == raw


@given(st.text())
def test_any_text_survives_as_a_value(value):
    text = render({"key": value, "list": [value]})
    assert read_header(text).fields == {"key": value, "list": [value]}
    assert yaml.safe_load(text.strip("-\n"))["key"] == value or value[:4].isdigit()


@given(YAML, st.sampled_from(["a", "b", "new"]), st.sampled_from(["v", "x: y # z", None]))
def test_editing_a_field_changes_no_other(source, key, value):
    text = f"---\n{source}\n---\nbody"
    before = read_header(text)
    if not before.problem and before.end == len(text) - 4:
        edited = with_fields(text, {key: value})
        expected = {k: v for k, v in (before.fields | {key: value}).items() if v is not None}
        assert read_header(edited).fields == expected
        assert edited.endswith("\n---\nbody")


@given(MARKDOWN)
def test_blocks_hold_every_line_but_headings(text):
    lines = text.split("\n")
    covered = {n for block in markdown.blocks(text) for n in range(block.line, block.last_line + 1)}
    assert all(
        n in covered or not line.strip() or line.startswith("#") for n, line in enumerate(lines, 1)
    )


@given(MARKDOWN, MARKDOWN.filter(lambda text: "a" in text))
def test_an_appended_item_is_found_again_whole(note, text):
    *_, first, second = items_in(with_item(with_item(note, text, "one"), "next", "two"))
    assert (first.id, second.id, second.text) == ("one", "two", "next")
    assert "".join(text.split()).removeprefix("-") in "".join(first.text.split())


@given(MARKDOWN)
def test_links_are_found_where_they_stand(text):
    assert len(markdown.without_code(text)) == len(text)
    assert all(link.target in text.split("\n")[link.line - 1] for link in links_in(text))
    assert retarget(text, lambda link: text[link.start : link.end] if link.wiki else None) == text


VALUES = text_of("a", "한", "1", " ", ", ", "-", ".", "/", "null", '"', "[", "]", "#", ":", "\\")


@pytest.mark.slow
@settings(max_examples=1000)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "date created", "null"]),
            st.sampled_from(["{}", '"{}"', "[{}]"]),
            VALUES,
        ),
        min_size=1,
        max_size=2,
    )
)
def test_the_quick_reading_of_a_header_agrees_with_yaml(lines):
    source = "".join(f"{key}: {form.format(value)}\n" for key, form, value in lines)
    if simple := parse_simple(source):
        assert simple == parse_yaml(source)


@pytest.mark.parametrize(
    "note", ["<!-- open", "<pre>\n\nx", "<div>\n  x", "---\na: |\n  ```\n---\n"]
)
def test_nothing_that_is_left_open_swallows_an_item(note):
    assert [item.id for item in Note("", with_item(note, "---\ntext", "one")).items] == ["one"]
