"""Telling a credential from what else follows a label: a placeholder, a name, code or prose."""

import re

# A find is its start, its end and its kind.
Found = tuple[int, int, str]
PASSWORD = "a password"
CREDENTIAL = "a credential"

# Every token has such a run, and few words do, so most text is spared the patterns.
MIXED_RUN = re.compile(r"[0-9A-Z][a-z]{0,9}+[0-9A-Z][A-Za-z0-9]{4}")

_PLACEHOLDER = (
    r"(?i)^[<{\[(]|^%\w+%|^[$#%]\{|^\$\(|\{\{|x{4}|\*{3}|\.{3}|…|•|your|example|sample|change.?(?:me|this|it)"
    r"|placeholder|redacted|dummy|replace|insert|fake|[_-]here\b"
)
_COUNTED_OUT = r"(?i)abcdefg|12345678|0{8}"
_TUTORIAL = (
    r"(?i)(?:my|db|user|new|old|test|super|top|strong|secure|root|admin|some|the|app)*"
    r"(?:p[a@]ss(?:w[o0]r?d)?|pwd?|secret|token|test|abc|foo|bar|postgres|root|guest|admin|user)+"
    r"(?:1|12|123|1234|12345|123456)?"
)
# An algorithm, a product or a version, as in `암호: AES-256-GCM`.
_TECHNICAL = (
    r"(?i)(?:1password|aes|sha|md5|rsa|ecdsa|ed25519|x25519|argon2|pbkdf2|[bs]crypt|chacha20|hmac"
    r"|[her]s(?:256|384|512)|base(?:32|64)|oauth2?|fido2|wpa[23]|utf-?8|tls|auth0|2fa|3des|aria|seed"
    r"|varchar|k8s|s3|ec2)(?:id?|d|url|poly1305|hmac)?(?![a-z]).*"  # and no word that only starts so
    r"|v?\d+(?:[.:/-]\d+)+\w{0,3}|\d+[-+]?(?:[a-z]{1,2}|chars?|days?|bits?)"
)
_REFERENCE = (
    r"\$[A-Z_][A-Z\d_]*+\W*|\$[a-z_:]++[A-Za-z_]*\W*|\$\d\w?\$.*"  # a variable, or a hash
    r"|[~./\\].*[/\\].*|~?/[\w.-]+|.*://.*|arn:.*|.*\b(?:env|ENV)\b.*"  # a place
    r"|[\w.+-]+@[\w-]+\.[a-z.]{2,}|[\w/-]+\.(?:md|txt|json|ya?ml|env|pem|key|kdbx|gpg|py|[jt]s)"
    r"|(?:[\w/-]|%[0-9A-F]{2})+\.md|[\w-]*\]\([\w%./-]+\.md"  # a note's path, as a link spells it
    r"|[A-Za-z_][a-z_]*+(?:[A-Z][a-z]++|\.[A-Za-z_]++)*+\d{0,3}[(\[<](?:[\w.\"'$ ,=/-]*+(?:[)\]>(\[].*)?)"  # a call
    r"|[a-z_]\w*(?:\.[A-Za-z_]\w*)+[!?]?|!(?:vault|secret|Ref)\b.*"
)
_NAME = r"(?:[a-z]+\d{0,2}|[A-Z]+\d{0,2}|v?\d{1,4})(?:[-_/:.](?:[a-z]+\d{0,2}|[A-Z]+\d{0,2}|v?\d{1,4}))+"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_PLACE_OR_CODE = r"://|^[$~]|^arn:|^\.{0,2}/[a-z]+/|[(\[]"
_NAMES_A_SECRET = r"(?i)pass|pw|secret|cred|token|key|vault|prod|/"
_PRONOUNCEABLE = r"(?i)(?=.*[aeiouy])[a-z]{4,}"

_SHORTEST_KEY = 16
_SHORTEST_PASSWORD = 6
_SHORTEST_PIN = 4
# A random run changes between letters, capitals and digits often, and little of it spells words.
_FEWEST_STRETCHES = 4
_MOST_SHARE_IN_WORDS = 0.7


def is_key(value: str) -> bool:
    """Tells whether a machine drew a value: it has a long run of characters that spell no words."""
    if len(value) < _SHORTEST_KEY:
        return False
    if re.search(_PLACEHOLDER, value) or re.search(_PLACE_OR_CODE, value):
        return False
    for run in re.findall(r"[A-Za-z0-9]{10,}", value):
        if is_random(run) and not re.search(_COUNTED_OUT, run):
            return True
    return _has_uuid(value)


def is_password(value: str, *, certain: bool = False) -> bool:
    """Tells whether a value may be a real password. A plain word counts only in a `certain` place."""
    if re.search(_PLACEHOLDER, value) or _is_from_a_tutorial(value):
        return False
    if is_key(value):
        return True
    if re.match(_COUNTED_OUT, value):
        return False
    if re.fullmatch(_TECHNICAL, value) or re.fullmatch(_REFERENCE, value):
        return False
    if re.fullmatch(_NAME, value):
        return _is_password_of_words(value, certain=certain)
    if not re.search("[A-Za-z]", value):
        return _is_password_of_digits(value, certain=certain)
    if len(value) < _SHORTEST_PASSWORD:
        return False
    has_digit_or_sign = re.search(r"[\d!@#$%^&*+=~]", value) is not None
    return certain or has_digit_or_sign or is_random(value)


def is_stand_in(word: str) -> bool:
    """Tells whether a word is a placeholder, a tutorial's password or the name of an algorithm."""
    if re.search(_PLACEHOLDER, word) or re.match(_COUNTED_OUT, word):
        return True
    return _is_from_a_tutorial(word) or re.fullmatch(_TECHNICAL, word) is not None


def is_random(run: str) -> bool:
    """Tells whether a run of letters and digits looks drawn at random, and not made of words.

    Words, also in camelCase, come in longer stretches of one kind of character than chance gives.
    """
    if re.fullmatch(r"(?i)[0-9a-f]{16,}", run) and not run.isdigit():
        return True
    stretches = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
    if len(stretches) < _FEWEST_STRETCHES:
        return False
    words = [stretch for stretch in stretches if re.fullmatch(_PRONOUNCEABLE, stretch)]
    return sum(map(len, words)) < _MOST_SHARE_IN_WORDS * len(run)


def _is_password_of_words(value: str, *, certain: bool) -> bool:
    """Tells whether words joined by signs are a password, and not a name such as `db-prod-secret`."""
    if re.search(_NAMES_A_SECRET, value):
        return False
    if certain:
        return True
    words = re.findall("[A-Za-z]{2,}", value)
    return len(words) > 1 and value[0].isalpha() and value[-1].isdigit()


def _is_password_of_digits(value: str, *, certain: bool) -> bool:
    """Tells whether a value with no letters is long enough for a password, and is not counted out."""
    if not re.search(r"\d", value) or value in "0123456789":
        return False
    if certain:
        return len(value) >= _SHORTEST_PIN
    return len(value) >= _SHORTEST_PASSWORD


def _is_from_a_tutorial(value: str) -> bool:
    """Tells whether a value is a stock example of a credential, such as `mypassword`."""
    return re.fullmatch(_TUTORIAL, re.sub("[-_!]", "", value)) is not None


def _has_uuid(value: str) -> bool:
    """Tells whether a value holds a UUID, and has no made-up run such as `12345678`."""
    return re.search(_UUID, value) is not None and not re.search(_COUNTED_OUT, value)
