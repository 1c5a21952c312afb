"""Takes markup out of a text, so that a label and its value are searched as a reader sees them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from akm.secrets.values import is_random

Span = tuple[int, int]

_ESCAPE = r'\x1b\[[\d;]{0,20}m|\\(?=[_"*-])'
# Emphasis, code, a highlight, a deletion, or Obsidian's comment.
_PAIR = (
    r"(?=[*_`=~%])(?<![A-Za-z\d])(?P<mark>\*{1,3}+|_{1,3}+|`{1,2}+|==|~~|%%)"
    r"(?P<inner>\S.{0,400}?)(?:(?<=[:： ])(?P=mark)|(?P=mark)(?![A-Za-z\d]))(?!\*)"
)
_LINK = r"\[(?P<inner>[^\[\]\n]{1,200}+)\](?P<target>\([^()\n]{0,400}+\)|\[[^\[\]\n]{0,80}+\])"
_WIKILINK = r"\[\[(?:[^\[\]|\n]{1,200}+\|)?(?P<inner>[^\[\]|\n]{1,200}+)\]\]"
_TAG_OR_FOOTNOTE = (
    r"</?(?:b|i|u|s|em|strong|code|kbd|samp|tt|mark|span|font|small|sub|sup|ins|del|a)"
    r"(?: [^<>\n]{0,200}+)?>|\[\^\w{1,20}\]|&nbsp;"
)
_VALUE_FOLLOWS = r"[*_=~`]{0,4}(?: ?[:=：]| is | was |[은는])"


class Reading:
    """Holds a text with some spans left out, and finds its places again in the whole text."""

    def __init__(self, text: str, hidden: Iterable[Span]) -> None:
        self._cuts: list[int] = []
        self._shifts = [0]
        self._edges: list[int] = []  # the start and the end of each hidden span, in turn
        pieces = []
        done = 0
        for start, end in sorted(hidden):
            start = max(start, done)
            if start >= end:
                continue
            pieces.append(text[done:start])
            self._cuts.append(start - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + end - start)
            self._edges += [start, end]
            done = end
        self.text = "".join([*pieces, text[done:]])

    def original(self, start: int, end: int) -> Span:
        """Returns the place that a span of this reading has in the whole text."""
        first = start + self._shifts[bisect_right(self._cuts, start)]
        last = end + self._shifts[bisect_left(self._cuts, end)]
        return first, last

    def hides(self, place: int) -> bool:
        """Tells whether the character at this place of the whole text is left out."""
        following = bisect_right(self._edges, place)
        return following % 2 == 1


def escapes(text: str) -> list[Span]:
    """Finds colour codes, and the backslashes that escape a sign."""
    if "\\" not in text and "\x1b" not in text:  # spares most texts the pattern
        return []
    return [match.span() for match in re.finditer(_ESCAPE, text)]


def markup(text: str) -> Iterator[Span]:
    """Finds the signs of inline Markdown and HTML. The words between them are not included."""
    # Each pattern runs only on a text that has its signs, which is quicker to tell.
    if any(sign in text for sign in "*_`=~%"):
        yield from _pairs(text, 0)
    if "[" in text:
        yield from _links(text)
    if any(sign in text for sign in ("<", "[^", "&nbsp;")):
        yield from (tag.span() for tag in re.finditer(_TAG_OR_FOOTNOTE, text))


def _pairs(text: str, offset: int) -> Iterator[Span]:
    """Finds the signs that come in pairs, such as `**`, also inside one another."""
    for pair in re.finditer(_PAIR, text):
        yield from _edges(pair, offset)
        if not pair["mark"].startswith("`"):
            yield from _pairs(pair["inner"], offset + pair.start("inner"))


def _links(text: str) -> Iterator[Span]:
    """Finds the brackets and targets of links. A link that says where a secret is kept stays."""
    for link in re.finditer(_LINK, text):
        names_target = link["inner"].lower().lstrip("#@") in link["target"].lower()
        if not names_target or _is_label(link):
            yield from _edges(link, 0)
    for link in re.finditer(_WIKILINK, text):
        is_drawn = link["inner"].isalnum() and is_random(link["inner"])
        if is_drawn or _is_label(link):
            yield from _edges(link, 0)


def _is_label(link: re.Match[str]) -> bool:
    """Tells whether a link's words announce a value, as in `[[Password]]: …`."""
    value_follows = re.compile(_VALUE_FOLLOWS).match(link.string, link.end())
    return link["inner"].endswith(":") or bool(value_follows)


def _edges(match: re.Match[str], offset: int) -> Iterator[Span]:
    """Yields the markup before and after the inner words of a match."""
    yield offset + match.start(), offset + match.start("inner")
    yield offset + match.end("inner"), offset + match.end()
