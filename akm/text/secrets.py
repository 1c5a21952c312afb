"""Finding credentials in text, and masking them. Nothing here ever returns a secret's value."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

MASK = "[secret]"

_START = r"(?<![A-Za-z0-9])"

# (what it is, substrings of which one must occur, pattern). The substring test spares most text
# the pattern, and spares most runs compiling it.
_FORMATS = (
    ("an API key", ("sk-",), r"sk-(?=[\w-]{0,80}[A-Za-z0-9]{16})[\w-]{20,}"),
    ("a GitHub token", ("_",), r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("an API token", ("_",), r"(?:[sr]k_(?:live|test)|hf|npm|gsk|ntn|whsec)_[A-Za-z0-9]{20,}"),
    ("an API token", ("glpat-", "pypi-", "xai-"), r"(?:glpat-|pypi-AgE|xai-(?=\w{30}))[\w-]{20,}"),
    ("an AWS access key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("a Google API key", ("AIza", "ya29."), r"(?:AIza|ya29\.)[\w-]{30,}"),
    ("a Slack token", ("xox",), r"xox[abeprs]-[A-Za-z0-9-]{10,}"),
    ("a Telegram bot token", (":AA",), r"\d{8,10}:AA[\w-]{30,}"),
    ("a JSON web token", ("eyJ",), r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    (
        "a webhook address",
        ("hooks",),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/[\w/-]{30,}",
    ),
    (
        "a private key",
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?:[A-Za-z0-9+/=\s\\:,>]|-(?!-))*+(?:-----END [A-Z ]{0,40}-----)?",
    ),
    ("a password in a URL", ("@",), r"[a-z+]{2,20}://[^\s:/@]{0,80}:(?P<value>[^\s/@]{3,200})@"),
    (
        "a password",
        ("assword is ", "호는 ", "번은 "),
        r"(?:[Pp]assword is|비밀번호는|비번은|암호는) [\"'`]?"
        r"(?P<value>(?=[!-~]{0,40}\d)(?=[!-~]{0,40}[A-Z])[\w!@#$%^&*+]{8,80})",
    ),
    ("a bearer token", ("Bearer ",), r"Bearer (?P<value>(?=[^\s\d]{0,40}\d)[\w.~+/=-]{24,})"),
)

# Found from the separator backwards, because a colon is far rarer than the word "token".
_ASSIGNED = [re.compile(sign + r"""(?=[ \t]{0,8}["'`]?([^\s"'`,;]{8,200}))""") for sign in ":="]
_SECRET_NAME = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|비밀번호|비번|암호)|secret|token|토큰"
    r"|(?:api|access|secret|private)[ _-]?(?:key|키))[\"'`* \t]{0,4}$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%\[*]|x{4}|\*{3}|\.{3}|…|your|example|changeme|placeholder|redacted|dummy"
    r"|^(?:my|db|user)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)$|^(?:postgres|root|guest)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Secret:
    kind: str
    start: int
    end: int
    fingerprint: str


def find_secrets(text: str, allowed: Collection[str] = ()) -> list[Secret]:
    """Credentials in the order of the text, except those whose fingerprint is `allowed`."""
    found: list[Secret] = []
    for start, end, kind in sorted([*_known_formats(text), *_assignments(text)]):
        if not found or start >= found[-1].end:
            digest = hashlib.sha256(text[start:end].encode(errors="replace")).hexdigest()
            found.append(Secret(kind, start, end, digest[:12]))
        elif end > found[-1].end:
            last = found.pop()
            found.append(Secret(last.kind, last.start, end, last.fingerprint))
    return [secret for secret in found if secret.fingerprint not in allowed]


def mask(text: str) -> str:
    """The text with each secret replaced. Line numbers stay as they are."""
    pieces, done = [], 0
    for secret in find_secrets(text):
        pieces += [
            text[done : secret.start],
            MASK,
            "\n" * text.count("\n", secret.start, secret.end),
        ]
        done = secret.end
    return "".join([*pieces, text[done:]])


def _known_formats(text: str) -> Iterator[tuple[int, int, str]]:
    for kind, hints, pattern in _FORMATS:
        for hint in hints:
            if hint in text:
                for match in re.finditer(_START + pattern, text, re.ASCII):
                    if match.lastgroup is None:
                        if len(set(match[0][-16:])) > 1:  # not sk-xxxxxxxx…
                            yield *match.span(), kind
                    elif not _PLACEHOLDER.search(match["value"]):
                        yield *match.span("value"), kind
                break


def _assignments(text: str) -> Iterator[tuple[int, int, str]]:
    for match in (match for pattern in _ASSIGNED for match in pattern.finditer(text)):
        name = _SECRET_NAME.search(text, max(0, match.start() - 20), match.start())
        if name and _looks_random(match[1], shortest=8 if name["password"] else 16):
            yield *match.span(1), "a password" if name["password"] else "a credential"


def _looks_random(value: str, shortest: int) -> bool:
    """Letters with digits, and neither a placeholder nor code that fetches the real value."""
    return (
        len(value) >= shortest
        and value.isascii()
        and re.search(r"\d", value) is not None
        and re.search("[A-Za-z]", value) is not None
        and not re.search(r"[(\[]|^[/~]|://|\benv\b", value)
        and not _PLACEHOLDER.search(value)
    )
