"""One note, as read from its text."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from akm.secrets import Secret, find_secrets, mask
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.frontmatter import Header, body_offset, opens_with_fields, read_header, without_header
from akm.text.links import Link, links_in
from akm.vault.items import Item, items_in
from akm.vault.layers import PROJECTS, layer_at

_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d{8}|[ (]conflicted copy|\(case conflict|충돌(된)? 사본"
)


@dataclass(frozen=True)
class Note:
    """`path` is relative to the vault. `unreadable` says why there is no text."""

    path: str
    text: str
    unreadable: str | None = None
    doubt: str | None = None  # about its encoding

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.text)

    @property
    def masked(self) -> "Note":
        return replace(self, text=mask(self.text, self.secrets)) if self.secrets else self

    @property
    def second_header(self) -> int | None:
        """The line where the body starts with a header of its own, as two tools may leave it."""
        if not self.header.end or not opens_with_fields(self.body) or not body_offset(self.body):
            return None
        return self.body_line + self.body.count("\n", 0, self.body.index("---"))

    @cached_property
    def header(self) -> Header:
        return read_header(self.text)

    @cached_property
    def body(self) -> str:
        return self.text[self.header.end :]

    @property
    def body_line(self) -> int:
        return markdown.line_at(self.text, self.header.end)

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @cached_property
    def heading(self) -> str | None:
        return markdown.first_heading(self.body)

    @property
    def title(self) -> str:
        heading = markdown.HEADING.match(self.body[:1000].lstrip())
        return self.get("title") or (heading[2].strip() if heading else self.stem)

    @property
    def description(self) -> str:
        given = " ".join(self.get("description").split())
        prose = without_header(self.body) if not given and self.second_header else self.body
        return given or gist.description(mask(prose[:5000]).strip() or self.stem)

    @property
    def layer(self) -> str:
        layer = layer_at(self.path)
        return layer.name if layer else self.get("akmLayer")

    @property
    def project(self) -> str:
        """As its header says, or else its place under `30-context/projects/`."""
        below = (
            self.path.removeprefix(f"{PROJECTS}/") if self.path.startswith(f"{PROJECTS}/") else ""
        )
        named = stem_of(below.partition("/")[0])
        is_sentence = "/" not in below and (
            named.count("-") > 2 or self.get("title")
        )  # a note on some project
        return self.get("akmProject") or ("" if is_sentence else named)

    @cached_property
    def items(self) -> list[Item]:
        return items_in(self.body, self.body_line)

    @cached_property
    def links(self) -> list[Link]:
        return links_in(self.text)

    def get(self, key: str) -> str:
        """A field's text; empty where it is absent or not text."""
        value = self.header.fields.get(key)
        return value if isinstance(value, str) else ""

    def get_list(self, key: str) -> list[str]:
        value = self.header.fields.get(key)
        return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, str)]

    def get_date(self, key: str) -> date | None:
        try:
            return date.fromisoformat(self.get(key)[:10])
        except ValueError:
            return None

    def section(self, title: str) -> tuple[int, int] | None:
        """The first and the last line under that heading, with its subsections."""
        sections = markdown.sections(self.body, self.body_line)
        found = [each for each in sections if fold(title) in map(fold, each.headings)]
        return (found[0].line, found[-1].last_line) if found else None

    def item(self, item_id: str) -> Item | None:
        return next((item for item in self.items if item.id == item_id), None)


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def is_conflict_copy(path: str) -> bool:
    """The second file that Syncthing, Dropbox or `akm sync` leaves when two edits collide."""
    return _CONFLICT_COPY.search(stem_of(path).lower()) is not None


def source_hash(body: str) -> str:
    """Blank lines around the body do not count: editors add and remove them on saving."""
    return "sha256:" + hashlib.sha256(body.strip("\n").encode(errors="replace")).hexdigest()
