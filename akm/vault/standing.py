"""Reading the origin and audience of a note or an item, and the fields that store them.

The audience is always a whole note's, so items for different audiences never share a file. An item
may have a lower origin than its note, and never a higher one.
"""

import os
import re
import zlib
from pathlib import Path
from urllib.parse import urlsplit

from akm.text.frontmatter import Value
from akm.text.remark import Remark
from akm.vault.audience import MINE, Origin, Standing, in_both, joined, lowest, origin_named
from akm.vault.foreign import is_foreign
from akm.vault.layers import INBOX, SOURCES
from akm.vault.naming import slug
from akm.vault.note import Note

ORIGIN = "akmOrigin"
AUDIENCE = "akmAudience"
TOPIC = "akmTopic"

_ADDRESS_KEYS = ("source", "url", "link", "sourcepath", "source_url")
_WRITTEN_AUDIENCE = re.compile(rf"(?mi)^\W*{AUDIENCE}\W*:(.*(?:\n[ \t]*- .*)*)")
_HEADER_CHARACTERS = 20_000


def standing_of(note: Note, item_id: str | None = None) -> Standing:
    """The standing of a note, or of one of its items."""
    standing = Standing(_origin_of(note), audience_in(note), note.project)
    if os.path.isabs(note.path):  # a file that is read in place cannot open itself to groups
        standing = standing._replace(audience=in_both(standing.audience, MINE))
    if item_id and (item := note.item(item_id)):
        return standing._replace(origin=origin_of_item(standing.origin, item.remark))
    return standing


def origin_of_item(of_its_note: Origin, remark: Remark) -> Origin:
    return lowest(of_its_note, _stored_origin(remark.origin, remark.by))


def audience_in(note: Note) -> str:
    """The audience that a note's header names. A header that was broken by hand still counts."""
    written = ",".join(note.get_list(AUDIENCE))
    if not written and (note.header.problem or note.second_header or not note.header.end):
        found = _WRITTEN_AUDIENCE.search(note.text, 0, _HEADER_CHARACTERS)
        written = found[1] if found else ""
    names = re.findall(r"\w[\w:/+.@-]*", written.lower())
    return joined(*names) if names else MINE


def fields_for(standing: Standing, by: str) -> dict[str, Value]:
    """The header fields that store a standing. What holds anyway is None, and is not written."""
    return {
        ORIGIN: stored_origin(standing.origin, by) or None,
        AUDIENCE: None if standing.audience == MINE else standing.audience,
    }


def stored_origin(origin: Origin, by: str) -> str:
    """The word that stores an origin. It is empty where the writer's name tells it already."""
    return "" if origin == _stored_origin("", by) else origin


def address_in(note: Note) -> str | None:
    """The web address that a clipper, or `--source`, left in a note's header."""
    keys = [key for key in note.header.fields if key.lower() in _ADDRESS_KEYS]
    return next((note.get(key) for key in keys if re.match("https?://", note.get(key))), None)


def place_of(note: Note) -> str:
    """Says where a note from outside came from, in words that its author did not choose."""
    if address := address_in(note):
        try:
            host = urlsplit(address).hostname or ""
        except ValueError:
            host = ""
        return re.sub(r"[^\w.-]", "", host)[:80] or "the web"
    if os.path.isabs(note.path):
        return "a folder that is read in place"
    return "the inbox" if note.path.startswith(INBOX) else "outside"


def neutral_name(note: Note) -> str:
    """A name for `show` that quotes nothing: the file's, unless that was made of the note's words."""
    words = [word for word in slug(note.stem).split("-") if not word.isdigit()]
    text = note.body[:1000].lower().replace("'", "").replace("’", "")
    is_quote = not note.stem.isascii() or all(word in text for word in words)
    return handle_of(note.path) if is_quote or len(words) > 3 else note.stem


def handle_of(path: str) -> str:
    return f"@{zlib.crc32(path.encode(errors='replace')):08x}"


def _origin_of(note: Note) -> Origin:
    is_in_place = os.path.isabs(note.path)
    if note.get(ORIGIN) and not is_in_place:
        return origin_named(note.get(ORIGIN))
    is_source = note.path.startswith(SOURCES) or note.layer == "source"
    is_clipping = not note.get("akmLayer") and address_in(note)
    if is_source or is_clipping or (is_in_place and is_foreign(Path(note.path).parent)):
        return "outside"
    return _stored_origin(note.get(ORIGIN), note.get("akmBy"))


def _stored_origin(word: str, by: str) -> Origin:
    if word:
        return origin_named(word)
    return "agent" if by else "user"
