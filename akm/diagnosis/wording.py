"""Telling from its wording whether a statement is a plain rule, which may be compared with others."""

import re

from akm.diagnosis.reading import Statement
from akm.text.decoding import fold
from akm.text.safety import is_order

_SHORT_CHARACTERS = 100
_COMPARABLE_CHARACTERS = 400
_OPENING_CHARACTERS = 60
_FEWEST_WORDS = 3

_LABEL_PATH_OR_ROW = r"[|→]|^\W*[^\s:]{1,30}(?: \S+)?[:：]|`[^`]*/"
_DESCRIBES = r"^\W*(?:\d\. )?(?:\*\*[^*]+\*\*|`[^`]+`) ?(?:[—:]|\W*$)|:\*\* | = |:$|\b(?:is|are) \w+, not \w+"
_ONE_CASE = r"\b(?:when|if|unless|except)\b.*\b(?:before|after|for|in)\b|경우에?는|때만"


def is_comparable(statement: Statement) -> bool:
    """Tells whether a statement has words, is not too long, and is no line of an index."""
    text = statement.text
    has_words = any(character.isalpha() for character in text)
    return len(text) < _COMPARABLE_CHARACTERS and has_words and not statement.is_index_line


def is_short(statement: Statement) -> bool:
    """Tells whether a statement has few enough characters to count as a short one."""
    return len(statement.text) <= _SHORT_CHARACTERS


def is_plain_rule(statement: Statement) -> bool:
    """Tells whether a statement is a short, whole sentence, and no label, path or row of a table."""
    if not is_short(statement) or re.search(_LABEL_PATH_OR_ROW, statement.text):
        return False
    return len(statement.text.split()) >= _FEWEST_WORDS


def are_plain_peers(first: Statement, second: Statement) -> bool:
    """Tells whether both are plain rules, and neither is an exception to the other."""
    if not (is_plain_rule(first) and is_plain_rule(second)):
        return False
    return _is_for_one_case(first) == _is_for_one_case(second)


def only_describes(statement: Statement) -> bool:
    """Tells whether a statement asks for nothing, as a field, a definition or an introduction does."""
    opening = statement.text[:_OPENING_CHARACTERS].partition(" use ")[0]
    return re.search(_DESCRIBES, statement.text) is not None and not is_order(opening)


def _is_for_one_case(statement: Statement) -> bool:
    """Tells whether a statement's wording limits it to one case, as "when" or "unless" may."""
    return re.search(_ONE_CASE, fold(statement.meaning)) is not None
