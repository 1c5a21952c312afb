"""Tells a label from the same word in a file's name, such as `20-knowledge/api-key.md`."""

import re

from akm.secrets.values import is_key

_REACH = 200
_SUFFIX = r"\.(?:md|canvas|pdf|png|jpe?g|gif|svg|webp|html?|csv)(?!\w|\.\w)"
_REST_OF_NAME = rf"[\w%./-]*?{_SUFFIX}"
# In double quotes a name may have blanks, and after a folder it may have any suffix.
_OPEN_QUOTE = r'"[^"\n:=]*\Z'
_QUOTED_REST = r'[^"\n:=]*"'
_QUOTED_NAME = rf'"(?:.*{_SUFFIX}|[\w.-]+/.*\.[A-Za-z]\w{{1,3}})"'


def is_in_file_name(text: str, end: int) -> bool:
    """Tells whether the word that ends at `end` is only a part of a file's name or path.

    If a key follows it within that name, the word is the key's label after all.
    """
    after = text[end : end + _REACH]
    rest = re.match(_REST_OF_NAME, after)
    if rest:
        return not is_key(rest[0])
    opening = re.search(_OPEN_QUOTE, text[max(0, end - _REACH) : end])
    rest = re.match(_QUOTED_REST, after)
    if opening is None or rest is None or any(map(is_key, rest[0].split())):
        return False
    return re.fullmatch(_QUOTED_NAME, opening[0] + rest[0]) is not None
