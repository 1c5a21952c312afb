"""The comment at the end of an item, which Obsidian does not show: its date, writer and cue.

- Use metric units. <!-- 2026-01-05 by:codex when: recipe, distance, 단위 --> ^dd407b
"""

import re
from typing import NamedTuple

REMARK = re.compile(
    r"[ \n]?<!-- (?P<date>\d{4}-\d\d-\d\d)(?: by:(?P<by>\S+))?(?: as:(?P<kind>[a-z]+))?(?P<pinned> pinned)?"
    r"(?P<imported> imported)?"
    r"(?: when: (?P<cue>[^\n]{0,1000}?))? -->"
)
CUE_CHARACTERS = 600


class Remark(NamedTuple):
    """`kind` says what an item is where its note does not: a `preference`, a `rule` or a `pin`."""

    date: str = ""
    by: str = ""
    kind: str = ""
    pinned: bool = False
    cue: str = ""
    imported: bool = False

    @classmethod
    def of(cls, match: re.Match[str]) -> "Remark":
        found = match.groupdict("")
        return cls(
            found["date"],
            found["by"],
            found["kind"],
            bool(found["pinned"]),
            found["cue"],
            bool(found["imported"]),
        )

    def __str__(self) -> str:
        parts = [self.date, self.by and f"by:{self.by}", self.kind and f"as:{self.kind}"]
        parts += [
            "pinned" * self.pinned,
            "imported" * self.imported,
            self.cue and f"when: {as_cue(self.cue)}",
        ]
        return f"<!-- {' '.join(filter(None, parts))} -->" if self.date else ""


NO_REMARK = Remark()


def as_cue(text: str) -> str:
    """One line that can neither end its comment nor be taken for a link."""
    text = re.sub(r"--!?>|<!--|\[\[|\]\]|[`\x00-\x1f]", " ", text)
    return " ".join(text.split())[:CUE_CHARACTERS]


def without_remarks(text: str) -> str:
    return REMARK.sub("", text) if "<!-- " in text else text


def with_cues_only(text: str) -> str:
    """For the index: a cue is words to be found by, and a date or a writer is not."""
    if "<!-- " not in text:
        return text
    return REMARK.sub(
        lambda match: ("\n" if match[0][0] == "\n" else " ") + (match["cue"] or ""), text
    )
