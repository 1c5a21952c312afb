"""Finding and rewriting the links in a text. What they lead to is the catalog's business."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from akm.text.decoding import fold
from akm.text.markdown import without_code

# Two patterns, not one: each starts with plain characters, which `re` finds many times faster.
_WIKILINK = re.compile(
    r"\[\[([^\[\]|#\n]{0,400}+)(?:#([^\[\]|\n]{0,400}+))?(?:\|[^\[\]\n]{0,400}+)?\]\]"
)
_MARKDOWN_LINK = re.compile(
    r"\]\((?![a-zA-Z][a-zA-Z0-9+.-]{0,20}:)"
    r"(?:<([^<>#\n]{1,400}+)[^<>\n]{0,200}+>|([^()\s#]{1,400}+)[^()\n]{0,200}+)\)"
)


class Link(NamedTuple):
    """A wikilink, or a Markdown link to a file. `start` and `end` span its target in the text."""

    target: str
    anchor: str
    line: int
    start: int
    end: int
    wiki: bool = True

    @property
    def spelled(self) -> str:
        return wikilink(self.target, self.anchor)


def wikilink(target: str, anchor: str = "") -> str:
    return f"[[{target}#{anchor}]]" if anchor else f"[[{target}]]"


def link_key(target: str) -> str:
    return fold(target).removesuffix(".md")


def links_in(text: str) -> list[Link]:
    """Those outside code. A link to a heading of the same note has no target and is left out."""
    if "[[" not in text and "](" not in text:
        return []
    prose = without_code(text)
    found: list[Link] = []
    line, counted = 1, 0
    for match in sorted(
        [*_WIKILINK.finditer(prose), *_MARKDOWN_LINK.finditer(prose)], key=re.Match.start
    ):
        line += prose.count("\n", counted, match.start())
        counted, wiki = match.start(), match.re is _WIKILINK
        start, end = match.span(1 if match[1] is not None else 2)
        written = text[start:end].removesuffix("\\")  # in a table, the pipe is escaped
        target = written.strip() if wiki else unquote(written.strip())
        if target and (not found or start >= found[-1].end):
            anchor = match[2].removesuffix("\\").strip() if wiki and match[2] else ""
            found.append(Link(target, anchor, line, start, start + len(written), wiki))
    return found


def retarget(text: str, new_target: Callable[[Link], str | None]) -> str:
    """Give links the targets that `new_target` returns, and keep their labels.

    A new target with a `#` in it replaces the anchor too.
    """
    pieces, done = [], 0
    for link in links_in(text):
        if (target := new_target(link)) is None:
            continue
        end = link.end
        if not link.wiki and text[link.start - 1] != "<":
            target = re.sub("[ ()%]", lambda match: f"%{ord(match[0]):02X}", target)
        elif "#" in target and link.anchor:
            end = text.index(link.anchor, end) + len(link.anchor)
        pieces += [text[done : link.start], target.removesuffix("#")]
        done = end
    return "".join([*pieces, text[done:]])
