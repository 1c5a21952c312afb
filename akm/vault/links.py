"""Finding and rewriting the links in a text. What they lead to is the catalog's business."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from akm.text.decoding import fold
from akm.text.markdown import without_code

_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]{0,400}+)(?:#(?P<anchor>[^\[\]|\n]{0,400}+))?(?:\|[^\[\]\n]{0,400}+)?\]\]"
    r"|\]\((?![a-zA-Z][a-zA-Z0-9+.-]{0,20}:)"
    r"(?:<(?P<spaced>[^<>#\n]{1,400}+)[^<>\n]{0,200}+>|(?P<path>[^()\s#]{1,400}+)[^()\n]{0,200}+)\)"
)


@dataclass(frozen=True)
class Link:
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
    found, line, counted = [], 1, 0
    for match in _LINK.finditer(prose):
        line += prose.count("\n", counted, match.start())
        counted = match.start()
        group = "wiki" if match["wiki"] is not None else "path" if match["path"] else "spaced"
        start, end = match.span(group)
        written = text[start:end].removesuffix("\\")  # in a table, the pipe is escaped
        target = written.strip()
        if group != "wiki" and "%" in target:
            from urllib.parse import unquote

            target = unquote(target)
        if target:
            anchor = (match["anchor"] or "").removesuffix("\\").strip()
            found.append(Link(target, anchor, line, start, start + len(written), group == "wiki"))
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
