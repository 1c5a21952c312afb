"""The one reader of Markdown: where a text's blocks, code and links stand, from pulldown-cmark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import pyromark

Kind = Literal["heading", "paragraph", "item", "code", "other"]
Event = tuple[Any, Any]

_OPTIONS = pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_FOOTNOTES
_PARSER = pyromark.Markdown(options=_OPTIONS)
_KINDS: dict[str, Kind] = {
    "Heading": "heading",
    "Paragraph": "paragraph",
    "Item": "item",
    "CodeBlock": "code",
}
# An event takes about 600 bytes, so a long text is parsed a window at a time.
_WINDOW = 100_000
_MOST_EVENTS = 150_000


class Span(NamedTuple):
    start: int
    end: int


class Block(NamedTuple):
    """A block that stands in no other. Each item of a list counts as one."""

    kind: Kind
    start: int
    end: int
    level: int = 0  # of a heading


@dataclass
class Structure:
    """Offsets count characters. An inline link's span runs from the `]` that ends its label."""

    blocks: list[Block] = field(default_factory=list)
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
    found = Structure()
    for offset, events in _windows(source):
        _collect(found, source, offset, events)
    return found


def link_definitions(text: str) -> list[Span]:
    """The lines such as `[label]: target`, which reference links lead through."""
    if "]:" not in text:
        return []
    data, spans, done, offset = text.encode(errors="replace"), [], 0, 0
    for definition in _PARSER.reference_definitions(data.decode()).values():
        first, last = definition["span"]["start"], definition["span"]["end"]
        start = offset + len(data[done:first].decode())
        done, offset = last, start + len(data[first:last].decode())
        spans.append(Span(start, offset))
    return spans


def _windows(source: str) -> Iterator[tuple[int, tuple[Event, ...]]]:
    """Each window but the last ends before its last block, which the next one reads whole."""
    start, size = 0, _WINDOW
    while start < len(source):
        end = source.find("\n", start + size) + 1 or len(source)
        events: tuple[Event, ...] = tuple(_PARSER.events_with_range(source[start:end]))
        if end < len(source):
            count, last = _last_block(events)
            if (line := source.rfind("\n", start, start + last) + 1) > start:
                events, end = events[:count], line
            elif len(events) < _MOST_EVENTS:
                size *= 2
                continue
        yield start, events
        start, size = end, _WINDOW


def _last_block(events: tuple[Event, ...]) -> tuple[int, int]:
    """The number of its first event, and its offset."""
    outermost = (
        (number, place["start"])
        for number, (_, _, place, depth) in enumerate(_walk(events))
        if depth == 0
    )
    return max(outermost, key=lambda found: found[1], default=(0, 0))


def _walk(events: tuple[Event, ...]) -> Iterator[tuple[str, Any, Any, int]]:
    """Each event's name, details, place and depth. A list adds no depth, and an end has -1."""
    depth = 0
    for event, place in events:
        name, details = _named(event)
        if name == "Start":
            name, details = _named(details)
            yield name, details, place, -1 if name == "List" else depth
            depth += name != "List"
        elif name == "End":
            depth -= _named(details)[0] != "List"
            yield name, details, place, -1
        else:
            yield name, details, place, depth


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if type(event) is str else next(iter(event.items()))


def _collect(found: Structure, source: str, offset: int, events: tuple[Event, ...]) -> None:
    label_end = 0
    for name, details, place, depth in _walk(events):
        start, end = offset + place["start"], offset + place["end"]
        if depth == 0:
            level = int(details["level"][1]) if name == "Heading" else 0
            found.blocks.append(Block(_KINDS.get(name, "other"), start, end, level))
        if name == "CodeBlock":
            (found.indented_code if details == "Indented" else found.fences).append(
                Span(start, end)
            )
        elif name == "Code":
            found.code_spans.append(Span(start, end))
        elif name in ("Html", "InlineHtml"):
            found.html.append(Span(start, end))
        elif name in ("Link", "Image"):
            if "WikiLink" in details["link_type"]:
                found.wikilinks.append(Span(start, end))
            end = start
        elif name == "End" and details in ("Link", "Image") and source[end - 1] == ")":
            found.inline_links.append(Span(source.find("](", label_end, end), end))
        label_end = end
