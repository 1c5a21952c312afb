"""Credentials with no label of their own, in a line that speaks of logging in."""

import re
from collections.abc import Iterator

from akm.secrets.file_names import is_in_file_name
from akm.secrets.values import CREDENTIAL, PASSWORD, Found, is_key, is_password

_ACCESS = (
    r"(?i)passw|passphrase|\bpass\b|\bpwd?\b|log ?in|\bauth(?!or\b|ors)|\buser(?:name)?\b|admin|\broot\b"
    r"|credential|secret|securestring|ldap|sql|\bssh\b|\bs?ftp\b|\bvpn\b|wi-?fi|connect"
    r"|비밀 ?번호|비번|암호(?!화)|패스워드|접속|계정|로그인|아이디|와이파이"
)
_KEYS = r"(?i)(?<![a-z])(?:keys?|tokens?|secret|login|auth)(?![a-z])|[ a-z]키(?![워보])|인증키|토큰|시크릿"
_NOT_A_KEY = (
    r"(?i)commit|sha\d*\b|hash|digest|checksum|fingerprint|public|\.pub|ssh-|arn:|uuid|etag|nonce|\bid\b|_id"
    r"|[a-z](?-i:Id)\b|cache|idempoten|cursor|page|https?:|site.?key|publishable|trace|request|gpg|pgp"
    r"|csrf|foreign|primary|anon|커밋|해시|지문|공개|아이디|캐시|체크섬|식별|멱등|요청"
)
# A word of letters with a digit and a sign in it, as people make passwords and make nothing else.
_CHOSEN = (
    r"(?<![\w@#$%&.+\\{-])(?=[\w!@#$%^&*-]{0,30}\d)[A-Za-z][A-Za-z\d-]{2,30}+[!@#$%^&*][A-Za-z\d!@#$%^&*-]{0,30}+"
    r"(?![\w=/(\[{]|\.\w|:\w)"
)
_SIGN = re.compile(r"[!@#$%^&*](?<=[A-Za-z\d].)")
_DRAWN = r"(?<![\w/.@:#+-])[A-Za-z\d+/_-]{24,200}+={0,2}(?![\w@]|\.\w)"
_NUMBERED_THING = r"(?i)(?:issues?|pr|pull|bug|ticket|task|step|win|top)\d*[#@]"
_UNBROKEN_RUN = r"(?!0x).*[A-Za-z\d]{20}"

_SHORTEST_CHOSEN = 8
# These say how many characters are read on each side.
_REACH = 80  # of a value, for the words of its line
_BEFORE_SIGN = 32  # of a sign, for the word that it is in
_AFTER_SIGN = 34
_BEFORE_DRAWN = 40  # of a random word, for one such as "token"


def chosen_near_access(text: str) -> Iterator[Found]:
    """Finds the words that look like a password in a line about logging in, as in `login("me", "…")`."""
    done = 0
    # Such a word has a sign in it. Signs are rare, so only the text around them is searched.
    for sign in _SIGN.finditer(text):
        place = sign.start()
        if place < done or text.startswith(("**", "* "), place):
            continue
        start = max(done, place - _BEFORE_SIGN)
        for word in re.compile(_CHOSEN, re.ASCII).finditer(text, start, place + _AFTER_SIGN):
            done = word.end()
            value = word[0].removesuffix("**")
            if not _looks_chosen(value):
                continue
            around = _line_around(text, *word.span(), with_line_above=True)
            if re.search(_ACCESS, around) and is_password(value):
                yield word.start(), word.start() + len(value), PASSWORD


def drawn_near_key(text: str, start: int, end: int) -> Iterator[Found]:
    """Finds the long random words in a line that follow one such as "token", and do not seem public."""
    for word in re.compile(_DRAWN, re.ASCII).finditer(text, start, end):
        if not is_key(word[0]) or not re.match(_UNBROKEN_RUN, word[0]):
            continue
        if not _has_key_label(text, max(start, word.start() - _BEFORE_DRAWN), word.start()):
            continue
        around = _line_around(text, *word.span()).replace(word[0], "")
        if not re.search(_NOT_A_KEY, around):
            yield *word.span(), CREDENTIAL


def _has_key_label(text: str, start: int, end: int) -> bool:
    """Tells whether a word such as "token" stands between `start` and `end`, outside a file's name."""
    labels = re.finditer(_KEYS, text[start:end])
    return any(not is_in_file_name(text, start + label.end()) for label in labels)


def _looks_chosen(value: str) -> bool:
    """Tells whether a word has the length and the signs of a password, and is no `issue#1234`."""
    if len(value) < _SHORTEST_CHOSEN or "&#" in value or re.match(_NUMBERED_THING, value):
        return False
    has_both_cases = re.search("[A-Z].*[a-z]|[a-z].*[A-Z]", value)
    if has_both_cases:
        return re.search("[!@#$%^&*]", value) is not None
    return value.endswith(("!", "$", "^", "@", "#"))


def _line_around(text: str, start: int, end: int, *, with_line_above: bool = False) -> str:
    """Returns the words on both sides of a value. The line above may be a heading or a table's head."""
    *earlier, before = text[max(0, start - _REACH) : start].split("\n")
    after = text[end : end + _REACH].partition("\n")[0]
    above = []
    if with_line_above:
        above = [line for line in earlier if line.strip()][-1:]
    return " ".join([*above, before, after])
