"""What a rule or a complaint is about, apart from how it is put."""

import re

from akm.text.terms import terms

# The words with which people correct, whatever the matter is.
_MANNER = frozenset(
    terms(
        "always never not no don't dont stop please pls again already told tell said say keep remember now future "
        "going forward next time times many every ever just also use using only all here ugh seriously instead "
        "make sure want need should must remember again stop prefer like rather "
        "앞으로 앞으로는 항상 절대 제발 다음부터 이제부터 기억해 했잖아 "
        "말했잖아 말라고 말고 하지마 마 몇 번을 말해 자꾸 "
        "무조건 진짜 해줘 줘 써 쓰지 쓰라고 사용 다시"
    )
)


def matter_of(text: str) -> set[str]:
    """Gives the terms that say what a text is about, without the words of manner."""
    return {term for word in _words(text) for term in word} - _MANNER


def swaps_a_word(one: str, other: str, synonyms: str = "") -> bool:
    """Tells whether each of two texts names something that the other lacks.

    `run the tests` and `run the linter` do. The `synonyms` count as words of the other.
    """

    def lacks(text: str, known: str) -> bool:
        there = set(terms(known))
        return any(there.isdisjoint(word) for word in _words(text))

    return lacks(one, f"{other} {synonyms}") and lacks(other, one)


def _words(text: str) -> list[list[str]]:
    """Lists the terms of each word in a text, leaving out the words of manner."""
    found = (list(terms(word)) for word in re.findall(r"[가-힣]+|[^\W가-힣]+(?:'\w+)?", text))
    return [word for word in found if word and word[0] not in _MANNER]
