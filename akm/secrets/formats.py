"""Credentials that say what they are: by a service's prefix, or by their place in a command."""

from typing import NamedTuple


class Format(NamedTuple):
    """One of the `hints` must occur in the text, which spares most runs compiling the pattern.

    Where the pattern has a `key` or a `password` group, only that is the secret.
    """

    kind: str
    hints: tuple[str, ...]
    pattern: str


def _prefixed(kind: str, prefixes: str, rest: str = r"[\w-]{20,}") -> Format:
    names = tuple(prefixes.split())
    return Format(kind, names, "(?:" + "|".join(n.replace(".", r"\.") for n in names) + f"){rest}")


_WORD = r"""["']?(?P<password>[^\s"'`]{4,200})"""
_OPTIONS = r"[^\n|;]{0,160}? "

# Each has a long random part.
TOKENS = (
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

OTHERS = (
    Format(
        "a private key",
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
