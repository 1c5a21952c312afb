"""Credentials with no label of their own, in a line that speaks of logging in."""

import re
from collections.abc import Iterator

from akm.secrets.values import is_key, is_password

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
_REACH = 80


def chosen_near_access(text: str) -> Iterator[tuple[int, int, str]]:
    """Such as `smtp.login("me", "…")`, or a password that its label follows."""
    done = 0
    for sign in _SIGN.finditer(text):
        place = sign.start()
        if place < done or text.startswith(("**", "* "), place):
            continue
        for word in re.compile(_CHOSEN, re.ASCII).finditer(text, max(done, place - 32), place + 34):
            value, done = word[0].removesuffix("**"), word.end()
            has_capital = re.search("[A-Z].*[a-z]|[a-z].*[A-Z]", value)
            is_strong = re.search(r"[!$^@#]$" if not has_capital else "[!@#$%^&*]", value)
            is_count = re.match(
                r"(?i)(?:issues?|pr|pull|bug|ticket|task|step|win|top)\d*[#@]", value
            )
            around = _line_around(text, word.start(), word.end(), above=True)
            fits = len(value) >= 8 and is_strong and not is_count and "&#" not in value
            if fits and re.search(_ACCESS, around) and is_password(value):
                yield word.start(), word.start() + len(value), "a password"


def drawn_near_key(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """A long random word, shortly after one such as `token`, and with no sign that it is public."""
    for word in re.compile(_DRAWN, re.ASCII).finditer(text, start, end):
        before = text[max(start, word.start() - 40) : word.start()]
        is_drawn = is_key(word[0]) and re.match(r"(?!0x).*[A-Za-z\d]{20}", word[0])
        around = _line_around(text, *word.span()).replace(word[0], "")
        if is_drawn and re.search(_KEYS, before) and not re.search(_NOT_A_KEY, around):
            yield *word.span(), "a credential"


def _line_around(text: str, start: int, end: int, *, above: bool = False) -> str:
    """With `above`, the line before it too: that may be a heading, or a table's first row."""
    lines = text[max(0, start - _REACH) : start].split("\n")
    earlier = [line for line in lines[:-1] if line.strip()][-1:] if above else []
    return " ".join([*earlier, lines[-1], text[end : end + _REACH].partition("\n")[0]])
