"""Finds the codes that open a lock, or recover an account."""

import re
from collections.abc import Iterator

from akm.secrets.label_words import LOCK_WORDS, RECOVERY_WORDS, LabelledText
from akm.secrets.values import Found

_LOCK_CODE = (
    r"(?:(?:door|gate|alarm|lock(?:box|er)?|safe)(?: \w+)? (?:code|combo|combination)"
    r"|(?:도어락|현관문?|금고) ?(?:번호|코드))(?: is| was|는|은)?[ :=*`|]{1,5}([#*]?\d{4,10}[#*]?)(?![\da-z-])"
)
_RECOVERY_LABEL = (
    r"(?:recovery|backup|seed) (?:codes?|key|phrase|words)|(?:12|24) words|mnemonic"
    r"|니모닉|(?:복구|백업|시드) ?(?:코드|키|문구|구문)"
)
_RECOVERY_VALUE = (
    r"(?:[^\n:]{0,40}:|는|은| is| are|(?= ))[\s*`\"-]{1,12}+((?:[a-z]{3,8} ){11,23}[a-z]{3,8}"
    r"|(?:(?=[a-z-]{0,19}\d)(?!\d{4}-\d\d-)(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6})+|[a-z\d]{8,12})(?![\w.])[\s,`-]{0,6}){1,20}+)"
)
_PLACEHOLDER_OR_PROSE = r"xxxx|\b(?:the|and|your|with)\b"

# Words such as "lock" and "seed" are common, so a cheap search of what follows them comes first.
_DIGITS = re.compile(r"\d{4}")
_REACH_FOR_DIGITS = 40
_REACH_FOR_COLON = 50
_LONGEST_RECOVERY_CODES = 600


def lock_codes(passage: LabelledText) -> Iterator[Found]:
    """Finds the digits that follow a label such as "door code"."""
    for start, end in passage.places(LOCK_WORDS):
        if not _DIGITS.search(passage.lower, end, end + _REACH_FOR_DIGITS):
            continue
        code = re.compile(_LOCK_CODE).match(passage.lower, start)
        if code:
            yield *code.span(1), "a lock's code"


def recovery_codes(passage: LabelledText) -> Iterator[Found]:
    """Finds the codes or the words that follow a label such as "backup codes" or "seed phrase"."""
    for start, end in passage.places(RECOVERY_WORDS):
        if not re.search(r"[:\d]", passage.lower[end : end + _REACH_FOR_COLON]):
            continue
        pattern = re.compile(f"(?:{_RECOVERY_LABEL}){_RECOVERY_VALUE}")
        codes = pattern.match(passage.lower, start, start + _LONGEST_RECOVERY_CODES)
        if codes and not re.search(_PLACEHOLDER_OR_PROSE, codes[1]):
            length = len(codes[1].rstrip("\n ,`-"))
            yield codes.start(1), codes.start(1) + length, "a recovery code"
