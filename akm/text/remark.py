"""The comment at the end of an item, which Obsidian does not show: its date, writer and cue.

- Use metric units. <!-- 2026-01-05 by:codex when: recipe, distance, 단위 --> ^dd407b
"""

import re
from typing import NamedTuple

REMARK = re.compile(
    r"[ \n]?<!-- (?P<date>\d{4}-\d\d-\d\d)(?: by:(?P<by>\S+))?(?: from:(?P<origin>[a-z]+))?"
    r"(?: as:(?P<kind>[a-z]+))?(?P<pinned> pinned)?(?P<imported> imported)?"
    r'(?: topic:"(?P<topic>[^"\n]{0,200})")?(?: said:"(?P<quote>[^"\n]{0,400})")?'
    r"(?: when: (?P<cue>[^\n]{0,1000}?))? -->"
)
BY_AN_ENTRY_FILE = "/entry-file"  # after an instance, for a rule from its global entry file
CUE_CHARACTERS = 600
TOPIC_CHARACTERS = 120
QUOTE_CHARACTERS = 400


class Remark(NamedTuple):
    """What akm records about an item, in the comment at its end.

    `kind` says what an item is where its note does not: a `preference`, a `rule` or a `pin`.
    `origin` is empty where `by` tells it: an item with a writer is an agent's, and any other the user's.
    """

    date: str = ""
    by: str = ""
    kind: str = ""
    pinned: bool = False
    cue: str = ""
    imported: bool = False
    origin: str = ""
    topic: str = ""
    quote: str = ""  # the user's own words, where a model has worded the item

    @classmethod
    def of(cls, match: re.Match[str]) -> "Remark":
        """Reads a remark from a match of `REMARK`."""
        found = match.groupdict("")
        return cls(
            date=found["date"],
            by=found["by"],
            kind=found["kind"],
            pinned=bool(found["pinned"]),
            cue=found["cue"],
            imported=bool(found["imported"]),
            origin=found["origin"],
            topic=found["topic"],
            quote=found["quote"],
        )

    def __str__(self) -> str:
        if not self.date:
            return ""
        parts = [
            (self.by, f"by:{self.by}"),
            (self.origin, f"from:{self.origin}"),
            (self.kind, f"as:{self.kind}"),
            (self.pinned, "pinned"),
            (self.imported, "imported"),
            (self.topic, f'topic:"{as_topic(self.topic)}"'),
            (self.quote, f'said:"{as_quote(self.quote)}"'),
            (self.cue, f"when: {as_cue(self.cue)}"),
        ]
        words = [self.date, *(spelled for value, spelled in parts if value)]
        return f"<!-- {' '.join(words)} -->"


NO_REMARK = Remark()


def as_cue(text: str) -> str:
    """Makes a text into one line that can neither end its comment nor be taken for a link."""
    text = re.sub(r"--!?>|<!--|\[\[|\]\]|[`\x00-\x1f]", " ", text)
    return " ".join(text.split())[:CUE_CHARACTERS]


def as_topic(text: str) -> str:
    """Makes a text into one short line that fits between the quotes of a remark."""
    return as_cue(text).replace('"', "'")[:TOPIC_CHARACTERS]


def as_quote(text: str) -> str:
    """Makes the user's words into one line that fits between the quotes of a remark."""
    return as_cue(text).replace('"', "'")[:QUOTE_CHARACTERS]


def without_quotes(text: str) -> str:
    """Removes the user's own words from each remark, for a text that leaves the vault."""
    return re.sub(r'(<!-- \d{4}-[^\n]*?) said:"[^"\n]*"', r"\1", text)


def without_remarks(text: str) -> str:
    """Removes the comments in which akm records each item's date, writer and cue."""
    if "<!-- " not in text:  # far quicker than the pattern, and most notes have no remark
        return text
    return REMARK.sub("", text)


def with_cues_only(text: str) -> str:
    """Replaces each remark by its cue, since a search should find a cue but no date or writer."""
    if "<!-- " not in text:  # far quicker than the pattern, and most notes have no remark
        return text
    return REMARK.sub(_cue_in_place_of, text)


def _cue_in_place_of(remark: re.Match[str]) -> str:
    """Gives the text that replaces a matched remark: only its cue, after a space or a line end."""
    cue = remark["cue"] or ""
    if remark[0].startswith("\n"):
        return f"\n{cue}"
    return f" {cue}"


def cue_of(cue: str, requests: list[str]) -> str:
    """Joins a cue and its example requests into one line."""
    return as_cue("; ".join(filter(None, [cue, *requests])))
