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
_OPENING = 5000  # characters of a body from which a missing description is drawn
_HYPHENS_IN_A_NAME = 2  # a file name with more is a sentence, and no project's name


@dataclass(frozen=True)
class Note:
    """A note's text, and all that can be read from it.

    `path` is relative to the vault. `unreadable` says why there is no text.
    """

    path: str
    text: str
    unreadable: str | None = None
    doubt: str | None = None  # about its encoding

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.text)

    @property
    def masked(self) -> "Note":
        """The same note with its secrets masked."""
        if not self.secrets:
            return self
        return replace(self, text=mask(self.text, self.secrets))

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
        """The title in its header, else the heading that opens it, else its file's name."""
        if self.get("title"):
            return self.get("title")
        heading = markdown.HEADING.match(self.body[:1000].lstrip())
        if heading:
            return heading[2].strip()
        return self.stem

    @property
    def description(self) -> str:
        """The description in its header, or else one drawn from its opening."""
        given = " ".join(self.get("description").split())
        if given:
            return given
        prose = self.body
        if self.second_header:
            prose = without_header(prose)
        return gist.description(mask(prose[:_OPENING]).strip() or self.stem)

    @property
    def layer(self) -> str:
        """The layer of its folder. In the inbox and the archive, that in its header."""
        layer = layer_at(self.path)
        if layer:
            return layer.name
        return self.get("akmLayer")

    @property
    def project(self) -> str:
        """The project in its header, or else that of its place under `30-context/projects/`."""
        if self.get("akmProject") or not self.path.startswith(f"{PROJECTS}/"):
            return self.get("akmProject")
        name, is_in_a_folder, _ = self.path.removeprefix(f"{PROJECTS}/").partition("/")
        is_about_some_project = name.count("-") > _HYPHENS_IN_A_NAME or self.get("title")
        if not is_in_a_folder and is_about_some_project:
            return ""
        return stem_of(name)

    @cached_property
    def items(self) -> list[Item]:
        return items_in(self.body, self.body_line)

    @cached_property
    def links(self) -> list[Link]:
        return links_in(self.text)

    def get(self, key: str) -> str:
        """Gives the text of a header field. It is empty where that is absent or not text."""
        value = self.header.fields.get(key)
        if isinstance(value, str):
            return value
        return ""

    def get_list(self, key: str) -> list[str]:
        """Gives the texts of a header field, whether it was written as a list or as one value."""
        values = self.header.fields.get(key)
        if not isinstance(values, list):
            values = [values]
        return [value for value in values if isinstance(value, str)]

    def get_date(self, key: str) -> date | None:
        try:
            return date.fromisoformat(self.get(key)[:10])
        except ValueError:
            return None

    def section(self, title: str) -> tuple[int, int] | None:
        """Finds the first and the last line of the section with this heading, with its subsections."""
        sections = markdown.sections(self.body, self.body_line)
        found = [each for each in sections if fold(title) in map(fold, each.headings)]
        if not found:
            return None
        return found[0].line, found[-1].last_line

    def item(self, item_id: str | None) -> Item | None:
        """Finds the item with this id. With no id there is none."""
        if not item_id:
            return None
        return next((item for item in self.items if item.id == item_id), None)


def stem_of(path: str) -> str:
    """Gives the file name in a path, without `.md`."""
    name = path.rpartition("/")[2]
    if name[-3:].lower() == ".md":
        return name[:-3]
    return name


def is_conflict_copy(path: str) -> bool:
    """Tells whether a file is the copy that Syncthing, Dropbox or `akm sync` left when edits collided."""
    return _CONFLICT_COPY.search(stem_of(path).lower()) is not None


def source_hash(body: str) -> str:
    """Hashes a source's body, without the blank lines around it, which editors add and remove."""
    return "sha256:" + hashlib.sha256(body.strip("\n").encode(errors="replace")).hexdigest()
