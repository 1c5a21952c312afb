"""The one reader of Markdown: where a text's blocks, code and links stand, from pulldown-cmark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import pyromark
Kind = Literal["heading", "paragraph", "item", "code", "other"]
Event = tuple[Any, Any]

_KINDS: dict[str, Kind] = {
    "Heading": "heading",
    "Paragraph": "paragraph",
    "Item": "item",
    "CodeBlock": "code",
}


class Span(NamedTuple):
    start: int
    end: int


class Element(NamedTuple):
    """A block that stands in no other. Each item of a list counts as one."""

    kind: Kind
    start: int
    end: int
    level: int = 0  # of a heading


@dataclass
class Structure:
    """Offsets count characters. An inline link's span runs from the `]` that ends its label."""

    blocks: list[Element] = field(default_factory=list)
    fences: list[Span] = field(default_factory=list)
    indented_code: list[Span] = field(default_factory=list)
    code_spans: list[Span] = field(default_factory=list)
    wikilinks: list[Span] = field(default_factory=list)
    inline_links: list[Span] = field(default_factory=list)
    html: list[Span] = field(default_factory=list)


@lru_cache(maxsize=4)
def parse(text: str) -> Structure:
    """The last few results are kept, so all that is asked about one note costs one parse."""
    # The parser counts bytes. With `%`, which is no markup, for all else, those are characters.
    source = text.encode("ascii", "replace").replace(b"?", b"%").decode()
    found, depth, label_end = Structure(), 0, 0
    events: Iterator[Event] = _parser().events_with_range(source)
    for event, place in events:
        if "Text" in event:  # half of all events, and never a block of its own
            label_end = place["end"]
            continue
        name, details = _named(event)
        span = Span(place["start"], place["end"])
        if name == "End":
            depth -= "List" not in details
            if details in ("Link", "Image") and source[span.end - 1] == ")":
                found.inline_links.append(Span(source.find("](", label_end, span.end), span.end))
        elif name == "Start":
            name, details = _named(details)
            _note_start(found, name, details, span, is_outermost=not depth)
            depth += name != "List"
        elif name == "Rule" and not depth:
            found.blocks.append(Element("other", *span))
        elif name in ("Code", "Html", "InlineHtml"):
            (found.code_spans if name == "Code" else found.html).append(span)
        label_end = span.start if name in ("Link", "Image") else span.end
    return found


def link_definitions(text: str) -> list[Span]:
    """The lines such as `[label]: target`, which reference links lead through."""
    if "]:" not in text:
        return []
    data, spans, done, offset = text.encode(errors="replace"), [], 0, 0
    for definition in _parser().reference_definitions(data.decode()).values():
        first, last = definition["span"]["start"], definition["span"]["end"]
        start = offset + len(data[done:first].decode())
        done, offset = last, start + len(data[first:last].decode())
        spans.append(Span(start, offset))
    return spans


@cache
def _parser() -> "pyromark.Markdown":
    from pyromark import Markdown, Options  # a warm command parses nothing

    return Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_FOOTNOTES)


def _note_start(
    found: Structure, name: str, details: Any, span: Span, *, is_outermost: bool
) -> None:
    if is_outermost and name != "List":
        level = int(details["level"][1]) if name == "Heading" else 0
        found.blocks.append(Element(_KINDS.get(name, "other"), *span, level))
    if name == "CodeBlock":
        (found.indented_code if details == "Indented" else found.fences).append(span)
    elif name in ("Link", "Image") and "WikiLink" in details["link_type"]:
        found.wikilinks.append(span)


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if type(event) is str else event.popitem()
