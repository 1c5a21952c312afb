"""Search terms for English, Korean, Japanese and Chinese. Queries and notes take the same path.

English is stemmed. The others have no reliable word boundary without a dictionary, so they become
overlapping pairs of characters, which also finds the parts of a compound.
"""

import re
import unicodedata
from collections.abc import Iterator

import Stemmer

from akm.text import korean

# Runs of one script, which keep a Korean particle apart from the English word that it follows. This
# reads the letters of `_Scripts`, because a pattern with the scripts' own ranges is slow to compile.
_RUN = re.compile(r"h+|c+|w+(?:\+\+|#(?!\w))?")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_FIRST_IDEOGRAPH = "\u3400"  # the kana come before it
_MOST_WORDS_REMEMBERED = 300_000
_LONGEST_CAMEL_CASE = 200
_LONGEST_TERM = 64
_STEMMER = Stemmer.Stemmer("english", 0)

STOP_WORDS = frozenset(
    """
    a about an and any are as at be been but by can could d did do does for from had has have he
    her him his how i if in into is it its ll m me my of on or our re s she should so t than that
    the their them then there these they this those to us ve was we were what when where which
    who whom why will with would you your
    은 는 이 가 을 를 의 에 에서 로 으로 와 과 도 만 및 등 그 저 것 거 수 때 왜 뭐 좀 더 또 어떻게 어떤
    무엇 무엇을 무슨 뭐야 뭐지 뭐였지 뭘 언제 어디 어디에 어디서 누가 얼마나 몇 하는 하면 하고 한다 하나 하지
    해야 해 할 한 했다 했지 하나요 합니다 있는 있다 있나 있나요 되는 된다 되나 돼 그리고 대해 대한 위해
    """.split()  # noqa: SIM905
)


class _Scripts(dict[int, str]):
    """Translates Hangul to `h`, kana and ideographs to `c`, and any other letter or digit to `w`."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        script = character
        if korean.is_hangul(character):
            script = "h"
        elif "\u3040" <= character <= "\u30ff" or _FIRST_IDEOGRAPH <= character <= "\u9fff":
            script = "c"
        elif character.isalnum():
            script = "w"
        self[code] = script
        return script


class _Vocabulary(dict[str, str]):
    """Remembers the terms of each blank-separated word, because most words of a vault repeat."""

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_WORDS_REMEMBERED:
            self.clear()
        found = " ".join(_terms_of(word))
        self[word] = found
        return found


_SCRIPTS = _Scripts()
_VOCABULARY = _Vocabulary()


def joined_terms(text: str) -> str:
    """Returns a text's search terms, separated by spaces."""
    # With `map`, a word that is known runs no Python code at all.
    return " ".join(map(_VOCABULARY.__getitem__, text.split()))


def terms(text: str) -> list[str]:
    """Returns a text's search terms: its words as stems or pairs, without the stop words."""
    return joined_terms(text).split()


def words(text: str) -> list[str]:
    """Returns a text's whole words in lower case, stop words included."""
    return [run for _, run in _runs(text)]


def _runs(text: str) -> list[tuple[str, str]]:
    """Splits a text into runs of one script, in lower case, each after the letter of its script."""
    text = unicodedata.normalize("NFKC", text).casefold()
    matches = _RUN.finditer(text.translate(_SCRIPTS))
    return [(match[0][0], text[match.start() : match.end()]) for match in matches]


def _terms_of(word: str) -> Iterator[str]:
    """Yields the search terms of one blank-separated word."""
    if not word.islower():  # most words are, and have no humps to look for
        parts = _HUMP.split(word[:_LONGEST_CAMEL_CASE])
        if len(parts) > 1:  # as in unlockWithBiometrics
            for part in parts:
                yield from _terms_of(part)
    for script, run in _runs(word):
        if run in STOP_WORDS:
            continue
        if script == "w":
            spelled = run[:_LONGEST_TERM].replace("++", "pp").replace("#", "sharp")
            yield _STEMMER.stemWord(spelled)
        elif script == "c":
            yield from _pairs(run)
            if len(run) > 1:
                yield from (character for character in run if character >= _FIRST_IDEOGRAPH)
        else:
            stem = korean.stem(run)
            yield from _pairs(stem)
            if stem[:2] != run[:2]:
                yield run[:2]  # 회의 is a word of its own, not 회 with a particle


def _pairs(run: str) -> list[str]:
    """Returns each two neighbouring characters. A single character is returned as it is."""
    return [run[i : i + 2] for i in range(max(1, len(run) - 1))]
