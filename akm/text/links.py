"""Finding and rewriting the links in a text. What they lead to is the resolver's business."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from akm.text.commonmark import link_definitions, parse
from akm.text.decoding import fold
from akm.text.frontmatter import body_offset

# The parser says where a link is. These only take it apart, and are compiled when first needed.
_WIKILINK = r"!?\[\[([^\[\]|#\n]{0,400}+)(?:#([^\[\]|\n]{0,400}+))?(?:\|([^\[\]\n]{0,400}+))?\]\]"
_PATH = r"(?:\\.|[^\s\\()#]|\([^\s()]{0,200}+\)){1,400}+"
_DESTINATION = rf"\s*+(?:<(?P<angled>[^<>#\n]{{1,400}}+)|(?!<)(?P<bare>{_PATH}))"
_INLINE = rf"\]\({_DESTINATION}"
_DEFINITION = rf"\[(?:\\.|[^\]\\])++\]:{_DESTINATION}"
_ATTRIBUTE = r"""\s(?:href|src)=["'](?P<bare>[^"'#\n]{1,400}+)"""
_ADDRESS = r"[a-zA-Z][a-zA-Z0-9+.-]{0,30}:|//"


class Link(NamedTuple):
    """A wikilink, or any other link to a file. `start` and `end` span its target in the text.

    `close` is where a wikilink's `]]` stands.
    """

    target: str
    anchor: str
    line: int
    start: int
    end: int
    wiki: bool = True
    label: str | None = None
    close: int = 0
    embed: bool = False
    is_card: bool = False  # of a canvas, which names a file by its path from the root

    @property
    def spelled(self) -> str:
        return wikilink(self.target, self.anchor)


def wikilink(target: str, anchor: str = "") -> str:
    return f"[[{target}#{anchor}]]" if anchor else f"[[{target}]]"


def link_key(target: str) -> str:
    return fold(target).removesuffix(".md")


def links_in(text: str) -> list[Link]:
    """Those outside code, and wikilinks in the header. A link within the note is left out."""
    if not any(sign in text for sign in ("[[", "](", "]:", "href=", "src=")):
        return []
    offset = body_offset(text)
    in_header = (
        link._replace(target=link.target.replace("''", "'"))
        if _in_single_quotes(text, link)
        else link
        for link in map(_wikilink, re.compile(_WIKILINK).finditer(text, 0, offset))
    )
    found: list[Link] = []
    line, counted = 1, 0
    for link in sorted([*in_header, *_in_body(text, offset)], key=lambda link: link.start):
        if link.target and (not found or link.start >= found[-1].end):
            line += text.count("\n", counted, link.start)
            counted = link.start
            found.append(link._replace(line=line))
    return found


def retarget(
    text: str,
    new_target: Callable[[Link], str | None],
    keep_wording: Callable[[Link], bool] = lambda link: False,
) -> str:
    """Give links the targets that `new_target` returns. One with a `#` replaces the anchor too.

    Labels stay. A wikilink that has none gets its old target as one, if it is to `keep_wording`.
    """
    pieces, done, header = [], 0, body_offset(text)
    for link in links_in(text):
        if (target := new_target(link)) is None:
            continue
        end = link.end
        if not link.wiki:
            unsafe = "[<>%#]" if text[link.start - 1] == "<" else "[ ()<>%#\"']"
            target = re.sub(unsafe, lambda match: f"%{ord(match[0]):02X}", target)
        elif "#" in target and link.anchor:
            end = text.index(link.anchor, end) + len(link.anchor)
        if link.start < header and _in_single_quotes(text, link):
            target = target.replace("'", "''")
        pieces += [text[done : link.start], target.removesuffix("#")]
        done = end
        if link.wiki and link.label is None and not link.embed and keep_wording(link):
            in_table = (
                text[text.rfind("\n", 0, link.start) + 1 : link.start].lstrip("> ")[:1] == "|"
            )
            pieces += [
                text[done : link.close],
                "\\|" if in_table else "|",
                text[link.start : link.end].strip(),
            ]
            done = link.close
    return "".join([*pieces, text[done:]])


def _in_single_quotes(text: str, link: Link) -> bool:
    """In YAML, where an apostrophe is then written twice."""
    before = text[text.rfind("\n", 0, link.start) + 1 : link.start]
    closed = re.sub(r"""(?<![^\s\[,])(?:"(?:\\.|[^"\\])*+"|'(?:''|[^'])*+')""", "", before)
    opening = re.search(r"""(?<![^\s\[,])["']""", closed)
    return opening is not None and opening[0] == "'"


def _in_body(text: str, offset: int) -> Iterator[Link]:
    body = text[offset:]
    structure = parse(body)
    for start, end in structure.wikilinks:
        if match := re.compile(_WIKILINK).search(text, offset + start, offset + end):
            yield _wikilink(match)
    for pattern, spans in (
        (_INLINE, structure.inline_links),
        (_DEFINITION, link_definitions(body)),
    ):
        for start, end in spans:
            if start >= 0 and (
                match := re.compile(pattern).match(text, offset + start, offset + end)
            ):
                yield _file_link(match)
    for start, end in structure.html:
        yield from map(
            _file_link, re.compile(_ATTRIBUTE).finditer(text, offset + start, offset + end)
        )


def _wikilink(match: re.Match[str]) -> Link:
    written = match[1].removesuffix("\\")  # in a table, the pipe is escaped
    anchor = (match[2] or "").removesuffix("\\").strip()
    start, close, embed = match.start(1), match.end() - 2, match[0][0] == "!"
    return Link(
        written.strip(), anchor, 0, start, start + len(written), True, match[3], close, embed
    )


def _file_link(match: re.Match[str]) -> Link:
    """With no target where it leads to the web."""
    start, end = match.span(match.lastgroup or 0)
    written = match.string[start:end].strip()
    plain = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", written).replace("&amp;", "&")
    return Link(
        "" if re.compile(_ADDRESS).match(written) else unquote(plain), "", 0, start, end, wiki=False
    )
