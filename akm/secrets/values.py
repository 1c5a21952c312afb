"""Telling a credential from what else follows a label: a placeholder, a name, code or prose."""

import re

# A find is its start, its end and its kind.
Found = tuple[int, int, str]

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
    r"|varchar|k8s|s3|ec2)(?:(?<=\d)|(?![a-z])).*|v?\d+(?:[.:/-]\d+)+\w{0,3}|\d+[-+]?(?:[a-z]{1,2}|chars?|days?|bits?)"
)
_REFERENCE = (
    r"\$[A-Z_][A-Z\d_]*+\W*|\$[a-z_:]++[A-Za-z_]*\W*|\$\d\w?\$.*"  # a variable, or a hash
    r"|[~./\\].*[/\\].*|~?/[\w.-]+|.*://.*|arn:.*|.*\b(?:env|ENV)\b.*"  # a place
    r"|[\w.+-]+@[\w-]+\.[a-z.]{2,}|[\w/-]+\.(?:md|txt|json|ya?ml|env|pem|key|kdbx|gpg|py|[jt]s)"
    r"|[A-Za-z_][a-z_]*+(?:[A-Z][a-z]++|\.[A-Za-z_]++)*+\d{0,3}[(\[<](?:[\w.\"'$ ,=/-]*+(?:[)\]>(\[].*)?)"  # a call
    r"|[a-z_]\w*(?:\.[A-Za-z_]\w*)+[!?]?|!(?:vault|secret|Ref)\b.*"
)
_NAME = r"(?:[a-z]+\d{0,2}|[A-Z]+\d{0,2}|v?\d{1,4})(?:[-_/:.](?:[a-z]+\d{0,2}|[A-Z]+\d{0,2}|v?\d{1,4}))+"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def is_key(value: str) -> bool:
    """Whether a machine drew it: it has a long run of characters that spell no words."""
    if re.search(_PLACEHOLDER, value) or re.search(
        r"://|^[$~]|^arn:|^\.{0,2}/[a-z]+/|[(\[]", value
    ):
        return False
    runs = [
        run for run in re.findall(r"[A-Za-z0-9]{10,}", value) if not re.search(_COUNTED_OUT, run)
    ]
    return len(value) >= 16 and (any(map(is_random, runs)) or _is_uuid(value))


def is_password(value: str, *, certain: bool = False) -> bool:
    """Whether a person may have chosen it. Plain words count only in a place that is `certain`."""
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_TUTORIAL, re.sub("[-_!]", "", value)):
        return False
    if is_key(value):
        return True
    if re.match(_COUNTED_OUT, value) or any(
        re.fullmatch(other, value) for other in (_TECHNICAL, _REFERENCE)
    ):
        return False
    if re.fullmatch(_NAME, value):
        words = re.findall("[A-Za-z]{2,}", value)
        names_one = re.search(r"(?i)pass|pw|secret|cred|token|key|vault|prod|/", value)
        return not names_one and (
            certain or (len(words) > 1 and value[0].isalpha() and value[-1].isdigit())
        )
    has_letter, has_digit = re.search("[A-Za-z]", value), re.search(r"\d", value)
    has_sign = re.search(r"[!@#$%^&*+=~]", value)
    if has_letter:
        return len(value) >= 6 and bool(has_digit or has_sign or certain or is_random(value))
    return bool(has_digit) and len(value) >= (4 if certain else 6) and value not in "0123456789"


def is_stand_in(word: str) -> bool:
    """Tells whether a word is a placeholder, a tutorial's password or the name of an algorithm."""
    if re.search(_PLACEHOLDER, word) or re.match(_COUNTED_OUT, word):
        return True
    return bool(
        re.fullmatch(_TUTORIAL, re.sub("[-_!]", "", word)) or re.fullmatch(_TECHNICAL, word)
    )


def _is_uuid(value: str) -> bool:
    return bool(re.search(_UUID, value)) and not re.search(_COUNTED_OUT, value)


def is_random(run: str) -> bool:
    """Words, also in camelCase, come in longer stretches of one kind of character than chance gives."""
    stretches = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
    in_words = sum(len(s) for s in stretches if re.fullmatch(r"(?i)(?=.*[aeiouy])[a-z]{4,}", s))
    is_hex = re.fullmatch(r"(?i)[0-9a-f]{16,}", run) and not run.isdigit()
    return bool(is_hex) or (len(stretches) >= 4 and in_words < 0.7 * len(run))
