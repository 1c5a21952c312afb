"""A title and a one-line description, taken from the text's own words."""

import re
import unicodedata

from akm.text import markdown
from akm.text.decoding import printable
from akm.text.remark import without_remarks

_LEAD = re.compile(r"^[ \t>]*(?:#{1,6} +|[-*+] +(?:\[[ xX]\] +)?|\d{1,3}[.)] +)?", re.MULTILINE)
_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|\n]{0,200}\|)?([^\[\]\n]{0,200})\]\]")
_SIZE = re.compile(r"(?<=\.\w{3})\|\d+(?:x\d+)?(?=\]\])")  # of an embedded image
_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\([^()\n]{0,500}\)")
_MARKUP = re.compile(r"<!--|-->|\*\*|`|\[\[|\]\]|^[-=|: ]{3,}$| \^[\w-]+$", re.MULTILINE)
_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)\s|(?<=[\d.]\d\.)\s(?=[A-Z])|(?<=[。！？])"
)
_OPENING = 4000


def plain(text: str) -> str:
    """One line with no markup and no links, so that it is safe inside an index or a pointer."""
    text = _LINK.sub(
        r"\1", _WIKILINK.sub(r"\1", _LEAD.sub("", _SIZE.sub("", without_remarks(text[:_OPENING]))))
    )
    while (bare := _MARKUP.sub("", text)) != text:
        text = bare
    visible = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", printable(text))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def shorten(text: str, limit: int) -> str:
    """Cut at a word's end, where there is one nearby."""
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    space = cut.rfind(" ")
    return (cut[:space] if space > limit * 0.6 else cut).rstrip(" ,;:") + "…"


def title(text: str) -> str:
    """The heading that the text starts with, else its first sentence."""
    heading = markdown.HEADING.match(text.lstrip()[:_OPENING])
    return shorten(plain(heading[2]) if heading else sentences(text)[0], 80)


def description(text: str, limit: int = 160) -> str:
    """The leading heading and as many whole sentences as fit."""
    heading = markdown.HEADING.match(text.lstrip()[:_OPENING])
    first, *rest = sentences(text)
    if heading and (label := plain(heading[2]).rstrip(":")) and not first.startswith(label):
        first = f"{label}: {first}"
    for sentence in rest:
        if len(first) >= 40 and len(first) + len(sentence) >= limit:
            break
        first += f" {sentence}"
    return shorten(first, limit)


def sentences(text: str) -> list[str]:
    """Those of the text's opening, in plain words."""
    opening = markdown.without_hidden(text.lstrip()[:_OPENING])
    prose = plain(markdown.HEADING.sub("", markdown.without_code_blocks(opening))) or plain(opening)
    return [sentence for sentence in _SENTENCE_END.split(prose) if sentence] or ["…"]
