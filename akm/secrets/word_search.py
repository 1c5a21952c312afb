"""Finds which of many words a text has, in one pass over the text."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation


class WordSearch:
    """Looks for a fixed list of words. A word also counts inside a longer one."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        patterns = [word.encode() for word in self._words]
        self._automaton = BytesAhoCorasick(patterns, implementation=Implementation.DFA)

    def words_in(self, text: str) -> set[str]:
        """Returns the words that the text has."""
        data = text.encode(errors="replace")  # a damaged file leaves characters that UTF-8 lacks
        matches = self._automaton.find_matches_as_indexes(data, overlapping=True)
        return {self._words[number] for number, _, _ in matches}
