"""A note's links, as plain Markdown that leads to the right place in a bundle."""

import re
from urllib.parse import quote

from akm.text.commonmark import parse
from akm.text.links import Link, retarget
from akm.text.markdown import without_hidden
from akm.vault.catalog import Catalog
from akm.vault.note import Note

UNSAFE = r"""[\s()<>%#?"'\[\]]"""


def escaped(path: str) -> str:
    """Hangul stays as it is."""
    return re.sub(UNSAFE, lambda match: quote(match[0]), path)


def target_of(link: Link, note: Note, catalog: Catalog) -> str:
    return next(iter(catalog.resolve(link.target, note.path)), "")


def relinked(note: Note, catalog: Catalog, places: dict[str, str]) -> str:
    """Its body, without its comments. A wikilink to what is not in the bundle leaves its words."""

    def moved(link: Link) -> str | None:
        place = None if link.wiki else places.get(target_of(link, note, catalog))
        return place and f"/{place}"

    body = Note(note.path, f"---\n---\n{retarget(without_hidden(note.body, ('%%',)), moved)}")
    pieces, done = [], body.header.end
    for link in (link for link in body.links if link.wiki):
        place = places.get(target_of(link, note, catalog))
        label = link.label if link.label and not link.embed else link.target
        mark = "!" if link.embed and place and not place.lower().endswith(".md") else ""
        written = f"{mark}[{label}](/{escaped(place)}{_fragment(link.anchor)})" if place else label
        pieces += [body.text[done : link.start - len("[[") - link.embed], written]
        done = link.close + len("]]")
    return _with_own_headings_linked("".join([*pieces, body.text[done:]]))


def _with_own_headings_linked(text: str) -> str:
    for start, end in reversed(parse(text).wikilinks):
        if own := re.compile(r"!?\[\[#([^|\]]+?)(?:\\?\|([^\]]*))?\]\]").match(
            text, start, end + 1
        ):
            label, fragment = own[2] or own[1], _fragment(own[1])
            text = (
                text[:start] + (f"[{label}]({fragment})" if fragment else label) + text[own.end() :]
            )
    return text


def _fragment(anchor: str) -> str:
    """As Markdown renderers name a heading. They have no name for an item."""
    words = re.sub(r"[^\w\s-]", "", anchor.rpartition("#")[2].lower()).split()
    return f"#{'-'.join(words)}" if words and not anchor.startswith("^") else ""
