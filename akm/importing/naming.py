"""A title and a gist for an entry that say what it teaches, in its own words."""

import re

from akm.text import gist, markdown
from akm.text.decoding import fold

DAY = r"\d{4}-\d\d-\d\d"
_STAMP = (
    rf"[\[(]?(?:{DAY}(?:[T ][\d:]{{5,8}}Z?)?|(?:Cycle )?[A-Za-z]+-\d{{3}}[\w-]*"
    rf"|\d\d?:\d\d(?: ?[-–~] ?\d\d?:\d\d)?)[\])]?"
)
_METADATA = (
    r"(?im)^[>*\- ]*(?:logged|priority|status|area|date|created|updated|last updated|time|source|tags"
    r"|phase|action|track|duration|cycle|author|날짜|작성일|상태|最後更新)\**\s*[:：].*$"
)
_TITLE = 110
_TEACHES = r"(?im)^\W*(?:summary|lesson|takeaway|tl;?dr|rule|요약|교훈)\b[*: ]*\n*(?=\S)"


def title_of(text: str, above: tuple[str, ...], description: str | None) -> str:
    """Makes an entry's title from its description, a telling heading, or its first sentence."""
    own = markdown.HEADING.match(text.lstrip())
    label, context = (
        _label(own[2]) if own else "",
        list(filter(_says_something, map(_label, above))),
    )
    if description and not (own and own[1] == "#" and len(label.encode()) > 20):
        return _clause(_label(gist.sentences(description)[0]))
    if own and _says_something(label):
        label = f"{context[-1]}: {label}" if context and _is_terse(label) else label
        topic = _topic(text) if _is_terse(label) else ""
        return _clause(f"{label}: {topic}" if topic else label)
    if context and re.match(r"1[.)] ", text):
        return _clause(context[-1])
    return _clause(_label(gist.sentences(_teaching(text))[0]))


def _is_terse(label: str) -> bool:
    """Tells whether a label is too short for a title: about three words, not counting numbers."""
    words = [word for word in re.findall(r"\w+", label) if not any(map(str.isdigit, word))]
    return sum(len(word.encode()) for word in words) < 22


def _topic(text: str) -> str:
    """Gives the first sentence of an entry's prose, passing over short lines and rows of fields."""
    lines = [
        gist.plain(line)
        for line in _teaching(markdown.without_code_blocks(text)).split("\n")
        if not line.startswith(("#", "|"))
    ]
    return next(
        (
            gist.sentences(line)[0]
            for line in lines[:12]
            if len(line.encode()) > 25 and line.count(": ") < 2
        ),
        "",
    )


def _clause(sentence: str) -> str:
    """Shortens a sentence to a title. A long one loses its asides, and ends where a clause does."""
    if len(sentence) > _TITLE:
        sentence = re.sub(r" ?[(（][^()（）]*[)）]", "", sentence)
    ends = [end.start() for end in re.finditer(r"[;,:，；] | [—–→] |[，；]", sentence[:_TITLE])]
    is_long = len(sentence) > _TITLE and ends and ends[-1] > _TITLE // 2
    return sentence[: ends[-1]] if is_long else gist.shorten(sentence.rstrip("."), _TITLE)


def gist_of(text: str) -> str:
    """Gives a short description of what an entry teaches, without its heading or metadata."""
    return gist.description(_teaching(text))


def _teaching(text: str) -> str:
    """Gives an entry's summary or lesson, or else its body, without its lines of metadata."""
    marked = re.search(_TEACHES, text)
    rest = (
        text[marked.end() :].partition("\n#")[0]
        if marked
        else markdown.HEADING.sub("", text, count=1)
    )
    rest = re.sub(rf"^(?:\W*?{_STAMP}[`\s:—–-]*)+", "", re.sub(_METADATA, "", rest).strip())
    return rest if any(map(str.isalnum, rest)) else text


def _label(heading: str) -> str:
    """Gives a heading as plain words, without its stamps, its number and the emoji before it."""
    plain = re.sub(rf"^\W*(?:{_STAMP}[\s:|—–-]*)+|\({DAY}\)$", "", gist.plain(heading))
    plain = re.sub(r"^\w+\.md\b|^\d+[.)] ", "", plain)
    return re.sub(r"^[^\w\"'`(\[]+|[\s:*—–-]+$", "", " ".join(plain.split()))


def _says_something(label: str) -> bool:
    """Tells whether a heading names a subject, as a general one such as `Notes` does not."""
    is_general = re.fullmatch(
        r"(?:long-term )?memory|notes?|knowledge|when to use|learnings|errors|lessons(?: learned)?|correction|\w+_\w+",
        fold(label),
    )
    return len(label.encode()) >= 4 and not is_general
