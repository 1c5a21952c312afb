"""A note's links, as plain Markdown that leads to the right place in a bundle."""

import re
from collections.abc import Mapping

from akm.exporting.places import escaped
from akm.text.commonmark import parse
from akm.text.links import Link, retarget
from akm.text.markdown import without_hidden
from akm.text.remark import without_quotes
from akm.vault.catalog import Catalog
from akm.vault.note import Note

_EMPTY_HEADER = "---\n---\n"  # so that a body which opens with `---` is not taken for a header
_LINK_TO_OWN_HEADING = re.compile(r"!?\[\[#(?P<heading>[^|\]]+?)(?:\\?\|(?P<label>[^\]]*))?\]\]")


def target_of(link: Link, note: Note, catalog: Catalog) -> str:
    """Returns the path in the vault that a note's link leads to, or an empty text if there is none."""
    return next(iter(catalog.resolve(link.target, note.path)), "")


def exported_body(note: Note, catalog: Catalog, places: Mapping[str, str]) -> str:
    """Returns a note's body as a bundle has it: with plain Markdown links, and without its comments.

    `places` has the bundle's files, by their paths in the vault. A wikilink to any other file
    leaves only its words.
    """

    def new_target(link: Link) -> str | None:
        if link.wiki:
            return None
        place = places.get(target_of(link, note, catalog))
        if place is None:
            return None
        return f"/{place}"

    text = retarget(without_quotes(without_hidden(note.body, ("%%",))), new_target)
    body = Note(note.path, _EMPTY_HEADER + text)
    pieces = []
    done = body.header.end
    for link in body.links:
        if not link.wiki:
            continue
        opening = "![[" if link.embed else "[["
        pieces.append(body.text[done : link.start - len(opening)])
        pieces.append(_as_markdown(link, places.get(target_of(link, note, catalog))))
        done = link.close + len("]]")
    pieces.append(body.text[done:])
    return _with_own_headings_linked("".join(pieces))


def _as_markdown(link: Link, place: str | None) -> str:
    """Spells a wikilink as a Markdown link to `place`, or as its words alone if that is None."""
    label = link.target
    if link.label and not link.embed:
        label = link.label
    if place is None:
        return label
    written = f"[{label}](/{escaped(place)}{_fragment(link.anchor)})"
    if link.embed and not place.lower().endswith(".md"):
        return f"!{written}"
    return written


def _with_own_headings_linked(text: str) -> str:
    """Spells each `[[#Heading]]` in a text as a Markdown link."""
    for start, end in reversed(parse(text).wikilinks):
        link = _LINK_TO_OWN_HEADING.match(text, start, end + 1)
        if link is None:
            continue
        written = link["label"] or link["heading"]
        if fragment := _fragment(link["heading"]):
            written = f"[{written}]({fragment})"
        text = text[:start] + written + text[link.end() :]
    return text


def _fragment(anchor: str) -> str:
    """Returns the `#name` that Markdown renderers give a heading. They have none for an item."""
    heading = anchor.rpartition("#")[2]
    words = re.sub(r"[^\w\s-]", "", heading.lower()).split()
    if not words or anchor.startswith("^"):
        return ""
    return "#" + "-".join(words)
