"""One entry of a runtime's memory or skills, and what its place tells about it."""

import re
from collections.abc import Set
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from akm.adapters.import_record import entry_key
from akm.config import tilde
from akm.importing.titles import DAY, title_of
from akm.migrations import first_release
from akm.routing.kinds import Kind
from akm.runtimes.memory import MemoryFile
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.markdown import Passage
from akm.vault.audience import Standing

_GENERAL_HEADING = re.compile(
    r"\W*(?:(?:user )?(?:profile|preferences)|context|(?:long-term )?memory|notes"
    r"|gemini added memories)\W*"
)
_DATE_LABEL = re.compile(r"(?i)\W*(?:logged|date)\W*")
_OPENING_LENGTH = 200  # characters; a date among them need not be repeated above the text


class Placement(NamedTuple):
    """How a model would have a text filed."""

    kind: Kind
    title: str
    topic: str
    cue: str


class Earlier(NamedTuple):
    """What a text keeps of the body that it was filed as before."""

    standing: Standing
    day: str
    origins: tuple[str, ...]
    cue: str
    topic: str
    had_a_pin: bool
    was_pinned_by_hand: bool = False


@dataclass(frozen=True, eq=False)
class Entry:
    """One memory in a runtime's own files, or one of its skills."""

    runtime: Runtime
    file: MemoryFile
    passage: Passage
    description: str | None = None
    skill: Skill | None = None
    name: str = ""  # by its header, which its neighbours may link to
    is_addition: bool = False  # written beside the stub of its file
    is_edited_stub: bool = False  # somebody has changed the words that akm wrote
    is_bookkeeping: bool = False
    subject: str = ""  # what it is about, where its format's headings do not say
    is_piece: bool = False  # a model has cut it from an entry, or joined it of several
    lead_ins: tuple[str, ...] = ()  # the lines that governed it before it was cut from them
    placement: Placement | None = None
    earlier: Earlier | None = None

    @property
    def text(self) -> str:
        """The entry's own words in its file, without the headings above it."""
        return self.passage.text

    @cached_property
    def key(self) -> str:
        """The key by which later imports know this entry, from its file's path and its text."""
        return entry_key(self.file.path, self.text)

    @property
    def file_origin(self) -> str:
        """Names the runtime and the file that it is from."""
        return f"{self.runtime.label}: {tilde(self.file.path)}"

    @property
    def origin(self) -> str:
        """Names the runtime, the file and the line that it is from."""
        return f"{self.file_origin}:{self.passage.line}"

    @cached_property
    def former_keys(self) -> set[str]:
        """Returns the keys under which the first release recorded this entry, one for each block."""
        return {entry_key(self.file.path, text) for text in first_release.texts_as_split(self.text)}

    def is_among(self, keys: Set[str]) -> bool:
        """Says whether these keys have this entry, either whole or block by block."""
        if self.key in keys:
            return True
        if not keys or not self.former_keys:
            return False
        return self.former_keys <= keys

    @property
    def place(self) -> str | None:
        """Returns what stays the same when it is edited: its file, or its file and headings.

        An entry that is neither a whole file nor a section has no place.
        """
        if self.is_piece:
            return None
        is_section = self.passage.headings and markdown.HEADING.match(self.text)
        if self.file.form == "whole" or is_section:
            return "#".join([str(self.file.path), *self.passage.headings])
        return None

    @property
    def title(self) -> str:
        """A title for its note: the skill's name, a model's, or one made from its text and headings."""
        if self.skill:
            return self.skill.name
        if self.placement and self.placement.title:
            return self.placement.title
        return title_of(self.text, self.headings_above, self.description)

    @property
    def summary(self) -> str:
        """A line that describes it: its file's or format's own, or else its opening."""
        return self.description or gist.description(self.text)

    @property
    def day(self) -> str | None:
        """Finds its date: in its own opening, else in its nearest heading, else in its file's name."""
        first_line = self.text.partition("\n")[0]
        opening = _DATE_LABEL.sub("", first_line).lstrip("-*[(# ")[: len("YYYY-MM-DD")]
        places = [opening, *reversed(self.passage.headings), self.file.path.name]
        found = re.search(DAY, " ".join(places))
        if found is None:
            return None
        try:
            return date.fromisoformat(found[0]).isoformat()
        except ValueError:
            return None

    @property
    def headings_above(self) -> list[str]:
        """Lists the headings over it that say something, and are not part of its own text."""
        if self.subject:
            return [self.subject, *self.lead_ins]
        headings = self.passage.headings
        if markdown.HEADING.match(self.text):
            headings = headings[:-1]
        stem = self.file.path.stem.lower()
        telling = [
            heading
            for heading in headings
            if not fold(heading).startswith(stem) and not _GENERAL_HEADING.fullmatch(fold(heading))
        ]
        return [*telling, *self.lead_ins]

    @property
    def in_context(self) -> str:
        """Returns its text under one heading, made of the date and headings that give it its meaning."""
        above = self.headings_above
        day = self.day
        if day and not any(day in text for text in (*above, self.text[:_OPENING_LENGTH])):
            above = [day, *above]
        if not above:
            return self.text
        return f"# {' › '.join(above)}\n\n{self.text}"

    @property
    def as_item(self) -> str:
        """Returns its text as one bullet among others would have it: with its headings in front."""
        text = self.text
        bullet = markdown.BULLET.match(text)
        if bullet and "\n" not in text:
            text = text[bullet.end() :]
        above = ": ".join(gist.plain(heading).rstrip(":") for heading in self.headings_above)
        if not above:
            return text
        if markdown.BULLET.match(text):
            return f"{above}:\n{text}"
        return f"{above}: {text}"
