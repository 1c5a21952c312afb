"""What the classifier sees in a text: its words, its shape, and signals for the routing questions.

A feature's name is `family:value`. Each family is scaled on its own, so that a long text's many
words do not drown its few signals.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping

from akm.routing.signals import SIGNALS
from akm.text import korean, markdown

_OPENING = 3000
_WORD = re.compile(r"[가-힣]+|[a-z]+(?:'[a-z]+)?|\d+|[→⇒✅❌⚠?]")
_SENTENCE = re.compile(r"[.!?;](?:\s|$)|\n")
_LABEL = re.compile(r"^[ \t]*(?:#{1,6} +(.{1,60})|(?:[-*] +)?\**([^\n:*]{1,24})\**:)", re.MULTILINE)
_SHAPES = {
    "numbered steps": r"^[ \t]*\d{1,2}[.)] ",
    "bullets": r"^[ \t]*[-*+] ",
    "nested bullets": r"^[ \t]+[-*+] ",
    "open boxes": r"\[ \]",
    "ticked boxes": r"\[x\]|✅",
    "headings": r"^#{1,6} ",
    "code blocks": r"^[ \t]*```",
    "code spans": r"`[^`\n]+`",
    "a table": r"^\|",
    "a quotation": r"^>|[\"“][^\"”\n]{25,200}[\"”]",
    "bold labels": r"\*\*[^*\n]{1,40}(?:\*\*:|:\*\*)",
    "links": r"\]\(|https?://",
    "dates": r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?월 \d\d?일",
    "times": r"\b\d\d?:\d\d\b",
    "versions": r"\bv?\d+\.\d+\.[\dx]+",
    "file paths": r"[\w-]{1,40}/[\w.-]{1,40}[/.]|\w\.(?:md|py|tsx?|js|json|ya?ml|toml|sh)\b",
    "placeholders": r"\[[^\]\n]{3,60}\](?![(\[\]])|\{\{|<!--|_{3}|\btbd\b|yyyy|:[ *]*$",
    "issue numbers": r"#\d+",
}
_FAMILY_WEIGHTS = {
    "word": 1.0,
    "pair": 1.0,
    "label": 0.5,
    "start": 0.45,
    "end": 0.5,
    "size": 0.2,
    "shape": 0.4,
    "signal": 0.5,
}
_DAMPING = 0.37  # 0.5 would give every family unit length; less lets more evidence count for more


def features(text: str) -> dict[str, float]:
    """Lists all that the classifier sees in the opening of a text, each feature with its value."""
    text = unicodedata.normalize("NFKC", text.strip()[:_OPENING]).lower().replace("’", "'")
    prose = markdown.without_code(text)
    present = {
        "word": _words(prose),
        "pair": _pairs(prose),
        "label": (word for a, b in _LABEL.findall(prose) for word in _words(a or b)),
        "start": _starts(prose),
        "end": _ends(prose),
        "size": _sizes(text),
        "shape": _shapes(text),
    }
    found = {f"{family}:{name}": 1.0 for family, names in present.items() for name in names}
    return found | {f"signal:{name}": value for name, value in _signals(prose).items()}


def scaled(found: Mapping[str, float], rarity: Mapping[str, float]) -> dict[str, float]:
    """Weighs the features that the model knows, by their rarity and by their family."""
    values = {name: value * rarity[name] for name, value in found.items() if name in rarity}
    squares = dict.fromkeys(_FAMILY_WEIGHTS, 1.0)
    for name, value in values.items():
        squares[name.partition(":")[0]] += value * value
    factors = {
        family: weight / squares[family] ** _DAMPING for family, weight in _FAMILY_WEIGHTS.items()
    }
    return {name: value * factors[name.partition(":")[0]] for name, value in values.items()}


def _tokens(text: str) -> list[str]:
    """Splits a text into words of at most 20 characters, with `0` in place of every number."""
    return ["0" if word.isdigit() else word[:20] for word in _WORD.findall(text)]


def _words(text: str) -> Iterator[str]:
    """Yields the features of each word: itself or its Korean stem, and pieces from its ends."""
    for word in _tokens(text):
        if korean.is_hangul(word[0]):
            yield korean.stem(word)[:3]
            yield f"-{word[-2:]}"
        else:
            yield word
            if len(word) > 5:
                yield f"{word[:5]}-"
                yield f"-{word[-3:]}"


def _pairs(text: str) -> Iterator[str]:
    """Yields a feature for each two words that stand next to each other in a sentence."""
    for sentence in _SENTENCE.split(text):
        words = _tokens(sentence)
        for first, second in zip(words, words[1:], strict=False):  # noqa: RUF007
            if korean.is_hangul(first[0]):
                yield f"{first[-1]} {second[:2]}"
            else:
                yield f"{first} {second}"


def _starts(text: str) -> Iterator[str]:
    """Yields the first word of each sentence, which in English tells an order from a report."""
    for sentence in _SENTENCE.split(text):
        words = [word for word in _tokens(sentence) if word != "0"]
        if words:
            yield words[0]
            if words[0].endswith("ed"):
                yield "-ed"


def _ends(text: str) -> Iterator[str]:
    """Yields the endings of Korean sentences, which tell an order from a report."""
    for sentence in _SENTENCE.split(text):
        words = _tokens(sentence)
        if words and korean.is_hangul(words[-1][0]):
            yield from (words[-1][-size:] for size in (1, 2, 3, 4))


def _sizes(text: str) -> Iterator[str]:
    """Yields two features for a text's length, in characters and in lines, on a log scale."""
    yield f"characters {min(int(math.log2(len(text) + 1)), 9)}"
    yield f"lines {min(int(math.log2(text.count(chr(10)) + 1)), 3)}"


def _shapes(text: str) -> Iterator[str]:
    """Yields the forms that a text has, such as a table or numbered steps."""
    if text[:1] == "#":
        yield "opens with a heading"
    elif text[:1] in "-*":
        yield "opens with a bullet"
    else:
        yield "opens with text"
    for name, pattern in _SHAPES.items():
        count = len(re.findall(pattern, text, re.MULTILINE))
        if count:
            yield name
        if count >= 3:
            yield f"many {name}"


def _signals(text: str) -> dict[str, float]:
    """Weighs each signal that a text matches by how often it does, on a log scale."""
    counts = {
        name: len(re.findall(pattern, text, re.MULTILINE)) for name, pattern in SIGNALS.items()
    }
    return {name: 1 + math.log(count) for name, count in counts.items() if count}
