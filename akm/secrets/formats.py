"""Credentials that say what they are: by a service's prefix, or by their place in a command."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akm.secrets.context import drawn_near_key
from akm.secrets.values import MIXED_RUN, Found, is_key, is_password
from akm.secrets.word_search import WordSearch

_PRIVATE_KEY = "a private key"
# A format does not start inside a word, though an escape code or a written `\n` may end in a letter.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=[\d\[]m))"


class Format(NamedTuple):
    """The shape of one kind of credential.

    One of the `hints` must occur in the text, which spares most runs compiling the pattern.
    Where the pattern has a `key` or a `password` group, only that is the secret.
    """

    kind: str
    hints: tuple[str, ...]
    pattern: str


def _prefixed(kind: str, prefixes: str, rest: str = r"[\w-]{20,}") -> Format:
    """Describes the tokens that start with one of these blank-separated prefixes."""
    hints = tuple(prefixes.split())
    any_prefix = "|".join(map(re.escape, hints))
    return Format(kind, hints, f"(?:{any_prefix}){rest}")


_WORD = r"""["']?(?P<password>[^\s"'`]{4,200})"""
_OPTIONS = r"[^\n|;]{0,160}? "

# Each of these has a long random part.
_TOKENS = (
    _prefixed("an API key", "sk- pplx- xai- nvapi- tvly- fc- csk- pa- key- sk_ sk.eyJ AIza"),
    _prefixed("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30,}"),
    _prefixed("a GitHub token", "github_pat_", r"\w{30,}"),
    _prefixed(
        "an API token",
        "sk_live_ sk_test_ rk_live_ rk_test_ test_sk_ live_sk_ test_gsk_ live_gsk_ whsec_ hf_ npm_ "
        "gsk_ ntn_ secret_ r8_ re_ pcsk_ jina_ rnd_ nfp_ lin_api_ lsv2_ sbp_ sb_secret_ figd_ "
        "dop_v1_ doo_v1_ dckr_pat_ shpat_ shpss_ shpca_ glsa_ glc_ sntrys_ sntryu_ phx_ pscale_ "
        "rubygems_ up_",
        r"(?:[a-z]{2,4}_)?[A-Za-z0-9]{16,}[\w-]*",
    ),
    _prefixed(
        "an API token",
        "glpat- glrt- gldt- glptt- pypi-AgE tskey- xkeysib- sq0atp- sq0csp- NRAK- PMAK- pat-na1- "
        "pat-eu1- ATATT ATBB hvs. dp.pt. dp.st. sl.u. GOCSPX- ya29. 1//0 AGE-SECRET-KEY-1",
    ),
    Format("an API token", ("dapi",), r"dapi[0-9a-f]{32}"),
    Format("an API token", ("SG.",), r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    Format("an API token", ("pat",), r"pat[A-Za-z0-9]{14}\.[0-9a-f]{40,}"),
    Format("an API key", ("-us",), r"[0-9a-f]{32}-us\d{1,2}\b"),
    Format("an AWS access key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Format("a Slack token", ("xox", "xapp-"), r"(?:xox[abcdeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    Format("a Telegram bot token", (":AA",), r"\d{8,10}:AA[\w-]{30,}"),
    Format("a Telegram bot token", ("bot",), r"bot(?P<key>\d{8,10}:[\w-]{30,})"),
    Format("a Discord bot token", (".G",), r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}"),
    Format("a JSON web token", ("eyJ",), r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    Format(
        "a webhook address",
        ("hook",),
        r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks"
        r"|hooks\.zapier\.com/hooks|webhook\.office\.com/webhookb2|hook\.dooray\.com/services"
        r"|wh\.jandi\.com/connect-api/webhook)/[\w/@-]{30,}",
    ),
    Format("a token in a URL", ("@",), r"https?://(?P<key>[\w-]{20,200})@(?!\S*sentry)"),
    Format("a bearer token", ("earer ",), r"[Bb]earer (?P<key>[\w.~+/=-]{16,})"),
    Format(
        "a credential",
        ("uthorization",),
        r"""[Aa]uthorization["']?[:=] ?["']?\w{2,20} (?P<key>[\w.~+/=:-]{16,})""",
    ),
    Format("a credential", ("appid=",), r"appid=(?P<key>[0-9a-f]{32})"),
    Format(
        "a session cookie",
        ("ookie",),
        r"[Cc]ookie[^\n]{0,80}?(?i:sess\w*|sid|auth\w*|_aut|_ses)=(?P<key>[\w.%+/=:-]{16,})",
    ),
)

_OTHERS = (
    Format(
        _PRIVATE_KEY,
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?=[\s\S]{0,160}?[A-Za-z0-9+/]{30})"
        r"(?:[A-Za-z0-9+/=\s\\:,>]|-(?!-))*+(?:-----END [A-Z ]{0,40}-----)?",
    ),
    Format(
        "a password in a URL",
        ("@",),
        r"[a-z][a-z+\d]{1,20}://[^\s:/@]{0,80}:(?P<password>[^\s/]{3,200})@(?=[\w\[])",
    ),
    Format("a password", ("mysql", "maria"), rf"(?:mysql|mariadb)\w*{_OPTIONS}-p{_WORD}"),
    Format(
        "a password",
        (" -p ", " -P "),
        rf"(?:sshpass|login|mongo\w*|sqlcmd|mosquitto_\w+)(?:{_OPTIONS}| )-[pP] {_WORD}",
    ),
    Format("a password", ("ldap",), rf"ldap\w+{_OPTIONS}-w {_WORD}"),
    Format("a password", ("redis-cli",), rf"redis-cli{_OPTIONS}-a {_WORD}"),
    Format(
        "a password",
        (" -u ", " --user "),
        r"""(?<=[ ])(?:-u|--user) ["']?[\w.@-]{1,80}:(?P<password>[^\s"'`]{4,200})""",
    ),
    Format("a password", ("chpasswd",), r"""echo ["']?\w+:(?P<password>[^\s"']{4,200})["']? \|"""),
    Format("a password", ("sqlplus",), r"sqlplus (?:-\w )?\w+/(?P<password>[^\s@]{4,200})"),
)
_OTHER_HINTS = WordSearch(hint for form in _OTHERS for hint in form.hints)


def known_formats(text: str) -> Iterator[Found]:
    """Finds the credentials that have a known format, and random words after one such as "token"."""
    yield from _tokens(text)
    present = _OTHER_HINTS.words_in(text)
    if not present:
        return
    for form in _OTHERS:
        for hint in filter(present.__contains__, form.hints):
            yield from _near_hint(form, hint, text)


def _tokens(text: str) -> Iterator[Found]:
    """Finds the credentials with a random part. Only the few lines that have one are searched."""
    run = MIXED_RUN.search(text)
    while run:
        start, end = _line_around(text, run.start())
        line = text[start:end]
        for form in _TOKENS:
            if any(map(line.__contains__, form.hints)):
                yield from _matches(form, text, start, end)
        yield from drawn_near_key(text, start, end)
        run = MIXED_RUN.search(text, end)


def _near_hint(form: Format, hint: str, text: str) -> Iterator[Found]:
    """Finds the credentials of one format, in the lines that have this hint."""
    place = text.find(hint)
    while place >= 0:
        start, end = _line_around(text, place)
        if form.kind == _PRIVATE_KEY:  # it goes on over many lines
            end = len(text)
        yield from _matches(form, text, start, end)
        place = text.find(hint, end)


def _line_around(text: str, place: int) -> tuple[int, int]:
    """Returns the start and the end of the line that holds this place."""
    start = text.rfind("\n", 0, place) + 1
    end = text.find("\n", place)
    if end < 0:
        end = len(text)
    return start, end


def _matches(form: Format, text: str, start: int, end: int) -> Iterator[Found]:
    """Finds what fits a format between `start` and `end`, and is no placeholder."""
    for match in re.compile(_START + form.pattern, re.ASCII).finditer(text, start, end):
        group = match.lastgroup or 0
        if group == "password":
            is_real = is_password(match[group], certain=True)
        else:
            is_real = form.kind == _PRIVATE_KEY or is_key(match[group])
        if is_real:
            yield *match.span(group), form.kind
