"""A title for an entry that no model has judged, taken from its structure."""

import re

from akm.text import gist, markdown

DAY = r"\d{4}-\d\d-\d\d"

_LONGEST_TITLE = 110
_STAMP = rf"\[[A-Z]+-[\w-]+\]|[\[(]?{DAY}[\])]?"  # a record's id, or a date
_AROUND_THE_WORDS = r"^[^\w\"'`(\[]+|[\s:*—–-]+$"


def title_of(text: str, above: list[str], description: str | None) -> str:
    """Makes a title from an entry's description, else its headings, else its first sentence."""
    heading = markdown.HEADING.match(text.lstrip())
    if description:
        title = gist.sentences(description)[0]
    elif heading and _words_of(heading[2]):
        title = ": ".join(filter(None, map(_words_of, [*above[-1:], heading[2]])))
    else:
        title = gist.sentences(text)[0]
    return gist.shorten(title.rstrip("."), _LONGEST_TITLE)


def _words_of(heading: str) -> str:
    """Gives a heading without its markup, date, id and emoji. It is empty if no word is left."""
    words = " ".join(re.sub(_STAMP, "", gist.plain(heading)).split())
    if not any(map(str.isalpha, words)):
        return ""
    return re.sub(_AROUND_THE_WORDS, "", words)
