"""The one reader of Markdown: where a text's blocks, code and links stand, from pulldown-cmark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import pyromark
BlockKind = Literal["heading", "paragraph", "item", "code", "other"]
Event = tuple[Any, Any]

_BLOCK_KINDS: dict[str, BlockKind] = {
    "Heading": "heading",
    "Paragraph": "paragraph",
    "Item": "item",
    "CodeBlock": "code",
}


class Span(NamedTuple):
    """A part of a text, by the offsets of its characters."""

    start: int
    end: int


class Element(NamedTuple):
    """A block that stands in no other. Each item of a list counts as one."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0  # of a heading


@dataclass
class Structure:
    """Where the parts of a text stand. An inline link starts at the `]` that ends its label."""

    blocks: list[Element] = field(default_factory=list)
    fences: list[Span] = field(default_factory=list)
    indented_code: list[Span] = field(default_factory=list)
    code_spans: list[Span] = field(default_factory=list)
    wikilinks: list[Span] = field(default_factory=list)
    inline_links: list[Span] = field(default_factory=list)
    html: list[Span] = field(default_factory=list)


@lru_cache(maxsize=4)
def parse(text: str) -> Structure:
    """Finds a text's blocks, code and links.

    The last few results are kept, so all that is asked about one note costs one parse.
    """
    # The parser counts bytes. With `%`, which is no markup, for all else, those are characters.
    source = text.encode("ascii", "replace").replace(b"?", b"%").decode()
    found = Structure()
    depth = 0  # a list does not count, so that each of its items is a block
    label_end = 0
    events: Iterator[Event] = _parser().events_with_range(source)
    for event, place in events:
        if "Text" in event:  # a quick path: half of all events, and never a block of its own
            label_end = place["end"]
            continue
        name, details = _name_and_details(event)
        span = Span(place["start"], place["end"])
        if name == "End":
            if "List" not in details:
                depth -= 1
            if details in ("Link", "Image") and source[span.end - 1] == ")":
                found.inline_links.append(Span(source.find("](", label_end, span.end), span.end))
        elif name == "Start":
            name, details = _name_and_details(details)
            if name != "List":
                _record_start(found, name, details, span, is_outermost=depth == 0)
                depth += 1
        elif name == "Rule" and depth == 0:
            found.blocks.append(Element("other", *span))
        elif name == "Code":
            found.code_spans.append(span)
        elif name in ("Html", "InlineHtml"):
            found.html.append(span)
        if name in ("Link", "Image"):
            label_end = span.start
        else:
            label_end = span.end
    return found


def link_definitions(text: str) -> list[Span]:
    """Finds the lines such as `[label]: target`, which reference links lead through."""
    if "]:" not in text:  # few notes have one, and the others are spared a second parse
        return []
    data = text.encode(errors="replace")
    spans = []
    bytes_done = 0
    characters_done = 0
    for definition in _parser().reference_definitions(data.decode()).values():
        first_byte = definition["span"]["start"]
        end_byte = definition["span"]["end"]
        start = characters_done + len(data[bytes_done:first_byte].decode())
        end = start + len(data[first_byte:end_byte].decode())
        spans.append(Span(start, end))
        bytes_done = end_byte
        characters_done = end
    return spans


@cache
def _parser() -> "pyromark.Markdown":
    """Builds, once, the Markdown parser, with wikilinks and footnotes turned on."""
    from pyromark import Markdown, Options  # imported late, as a warm command parses nothing

    return Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_FOOTNOTES)


def _record_start(
    found: Structure, name: str, details: Any, span: Span, *, is_outermost: bool
) -> None:
    """Adds the block, code or wikilink that starts with a parser's event to what was found."""
    if is_outermost:
        level = 0
        if name == "Heading":
            level = int(details["level"].removeprefix("H"))
        found.blocks.append(Element(_BLOCK_KINDS.get(name, "other"), *span, level))
    if name == "CodeBlock" and details == "Indented":
        found.indented_code.append(span)
    elif name == "CodeBlock":
        found.fences.append(span)
    elif name in ("Link", "Image") and "WikiLink" in details["link_type"]:
        found.wikilinks.append(span)


def _name_and_details(event: Any) -> tuple[str, Any]:
    """Takes apart a parser's event, which is a bare name or a mapping with one key."""
    if type(event) is str:
        return event, None
    name_and_details: tuple[str, Any] = event.popitem()
    return name_and_details
