import pytest

from akm.text import markdown
from akm.text.links import links_in, retarget


@pytest.mark.parametrize(
    "text",
    [
        "[[old]]",
        "![[old|200]]",
        "| a | [[old\\|b]] |",
        "[x](old.md)",
        '[x](old.md "A title")',
        "[x](<old.md#part>)",
        "[![alt](https://example.com/a.png)](old.md)",
        "[a [nested] label](old.md)",
        "[it][r]\n\n[r]: old.md",
        "[한글][참조]\n\n[다른]: https://example.com\n[참조]: <old.md> 'title'",
        '<a href="old.md">x</a>',
        "> - quoted\n>   [[old]]",
        "Text[^1]\n\n[^1]: See [[old]].",
        '---\nup: "[[old]]"\n---\nBody',
    ],
)
def test_every_kind_of_link_is_found_and_rewritten_alone(text):
    assert [link.target.removesuffix(".md") for link in links_in(text)] == ["old"]
    assert retarget(text, lambda k: "new" if k.wiki else "new.md") == text.replace("old", "new")


@pytest.mark.parametrize(
    "text",
    [
        "Run:\n\n    if [[ old ]]; then",
        "Run:\n\n\tif [[ old ]]; then",
        "- step\n\n      if [[ old ]]",
        "1. step\n   ```sh\n   [[ old ]]\n   ```",
        "> ```\n> [[old]]\n> ```",
        "````\n```\n[[old]]\n```\n````",
        "`a span that\nwraps [[old]]`",
        "\\[[old]]",
        "a[i](old.md",
        "[x](https://example.com/old.md)",
    ],
)
def test_code_and_addresses_hold_no_link(text):
    assert links_in(text) == []


def test_a_list_knows_the_lead_in_that_governs_it():
    text = "# Git\n\n**Never:**\n- force push\n- amend\n\nA remark.\n\n- alone\n\n금지:\n\n1. 삭제"
    governed = {b.text: b.lead_in and b.lead_in.text for b in markdown.blocks(text)}
    assert governed["- force push"] == governed["- amend"] == "**Never:**"
    assert (governed["- alone"], governed["1. 삭제"]) == (None, "금지:")


def test_headings_are_those_that_a_reader_sees():
    text = "Title\n=====\n\n    # a comment\n\n## C# ##\n\n#tag\n\n- # in a list"
    assert [section.headings for section in markdown.sections(text)] == [
        ("Title",),
        ("Title", "C#"),
    ]


def test_a_new_lead_in_needs_no_blank_line_before_it():
    text = "Never use:\n- rm\n- del, even\nin a script\n- rd\nAlways use:\n- trash\n"
    lead_ins = [block.lead_in.text for block in markdown.blocks(text) if block.lead_in]
    assert lead_ins == ["Never use:", "Never use:", "Never use:", "Always use:"]
