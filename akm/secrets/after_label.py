"""Reads the value that follows a label, and judges whether it is a password or a key."""

import re
from collections.abc import Iterator

from akm.secrets import languages
from akm.secrets.file_names import is_in_file_name
from akm.secrets.label_words import (
    KEY_WORDS,
    LOGIN_WORDS,
    PASSWORD_LABEL,
    PASSWORD_WORDS,
    PUBLIC,
    LabelledText,
)
from akm.secrets.values import (
    CREDENTIAL,
    MIXED_RUN,
    PASSWORD,
    Found,
    is_key,
    is_password,
    is_random,
)
from akm.secrets.words import is_exclamation, plain_word_after

# Labels are common and `_GAP` is slow, so a cheap search for a sign of a value comes first.
_SIGN_FOLLOWS = re.compile(r"""\w{0,12}["'* ]{0,3}[:=][ "'`*]{1,3}\S{8}""")
_SIGN_OF_A_PASSWORD = r"[\d!@#$%^&*:=\"“：]|[은는] [a-z]"

_NOT_THE_SECRET = (
    r"[ _-]?(?:id|name|file|path|url|uri|type|hash|len|length|count|policy|field|arn|ref|version"
    r"|fingerprint|prefix|expir\w*|ttl|min\w*|max\w*|rotat\w*|reset|manager)(?![a-z])"
    r"| ?(?:이름|지문|해시|경로)"
)
_MARKUP = r"""[ \t"'`*_\])>]{0,6}"""
_OF_WHAT = rf"(?:(?:for|of|on|to) [^\n:=]{{1,40}}?|{languages.OF_WHAT})"
# After the label: the rest of its name, a remark, then a sign or a verb that announces the value.
_GAP = (
    rf"(?:[_-][a-z\d]{{1,12}}){{0,2}}{_MARKUP}(?:\([^()\n]{{1,30}}\){_MARKUP})?"
    rf"""(?:(?P<sign>(?:{_OF_WHAT}|값 ?)?(?:: ?\w{{1,12}} =|::|:=|=>|->|[:=：→](?: *\| )?|\| )"""
    r"""|(?<=>)|(?=<br|</t[dh]>)|(?<=["']), ?(?=["']))"""
    r"(?:<br ?/?>|</t[dh]>\s*+<td>)?(?P<below>[ \t*]*+\n(?:[ \t]*+(?:```\w*+)?\n){0,2}(?:- )?)?"
    rf"|(?P<verb>(?:{_OF_WHAT} )?(?:(?:is|was|are|(?<=')s)(?: now| still)?|(?:\w+ )?to|[—–-]"
    rf"|{languages.IS}):? |{languages.IS_UNSPACED}"
    r"|값?(?:은|는|이|가|을|를|도)[ :](?:[^\0-~]{1,4} )?"
    r"| ?(?:바[꿨꿈뀌뀐뀜]|변경)[^\0-~]{0,4}[.,:]? )"
    r"|\n[ \t]*+value: |\n\n?(?: ++[-*] |> )?`?(?=\S++(?:\n|\Z))| ?(?:(?:네|여섯) |\d)?자리 "
    r"""|(?<=[ `'"]))[ \t*]{0,8}+(?P<quote>["'`“‘]?)"""
)
_VALUE = r"[!#-&(-+\--:<-_a-~]{4,400}+"
_LINE_END = r"""["'`*.]{0,3}[ \t]*(?:\n|\Z)"""
# The words that give a sentence away, where a phrase has none of them.
_PROSE = (
    "the|and|for|from|with|your?|not|only|when|per|via|see|ask|use|set|same|are|must|should|never"
    r"|every|each|[a-z]+(?:ed|ion|ions|ment|ity)|\w*(?:pass|secret|key)\w*"
)
# Passwords that are not one word of ASCII: an app password, a phrase, one with Hangul in it.
_UNUSUAL = (
    r"(?=[a-z -]{0,17}[^aeiou -]{3})[a-z]{4}(?:[ -][a-z]{4}){3}(?![a-z])"
    r"|(?<=[\"“])(?:[a-z]{3,}(?: [a-z]{3,}){3,7}|(?=[^\"”\n]{0,30}\d)(?:\w{1,8} ){2,6}\w{1,8})(?=[\"”])"
    rf"|(?![a-z ]*\b(?:{_PROSE})\b)(?:[a-z]{{3,}}(?: [a-z]{{3,}}){{3,7}}|[a-z]{{15,}})(?={_LINE_END})"
    rf"|(?=\S{{0,20}}[^\0-~]\d)\S{{5,30}}[!@#$](?={_LINE_END})"
)
_ANOTHER_SETTING = r"[a-z_]{4,}=(?![=\w])|[a-z]+_\w+=."
_ENDS_PHRASE = r"(?m)\W{0,2}$|[,.)] |입니|이[다야에고]|[예임]| \("
_STRONG = r"[!@#$%^&*]|[A-Z].*\d|\d.*[A-Z]|^[a-z]{6,}\d\d+$"
_SIGN = r"[!@#$%^&*]"
_DIGIT_OR_SIGN = r"[\d!@#$%^&*]"
_NAME_AND_PASSWORD = (
    r"[^\n/]{0,40}?[:\s][ *`]{0,4}[\w.@+-]{2,60}+`?(?P<blank> ?)/(?P=blank)`?"
    r"(?P<password>[!#-&(-+\-.0-:<-_a-~]{6,80}+)(?!/)"
)

_SHORTEST_KEY = 8
# These say how many characters are read for each thing.
_LONGEST_LABEL = 20
_REACH_FOR_PASSWORD_SIGN = 80
_REACH_FOR_KEY_OR_SLASH = 120
_REACH_FOR_PAIR = 250
_REACH_FOR_VALUE = 600


def labelled_passwords(passage: LabelledText) -> Iterator[Found]:
    """Finds the passwords that follow a label such as "password", "PIN" or "비밀번호"."""
    for start, _ in passage.places(PASSWORD_WORDS):
        label = re.compile(PASSWORD_LABEL).match(passage.lower, start, start + _LONGEST_LABEL)
        if label is None:
            continue
        value = _password_after(passage, start, label.end())
        if value:
            yield *value, PASSWORD
        word = plain_word_after(passage.text, passage.lower, start, label.end())
        if word:
            yield *word, PASSWORD


def labelled_keys(passage: LabelledText) -> Iterator[Found]:
    """Finds the credentials that follow a label such as "key", "token" or "secret"."""
    for start, end in passage.places(KEY_WORDS):
        has_random_run = MIXED_RUN.search(passage.text, end, end + _REACH_FOR_KEY_OR_SLASH)
        if has_random_run or _SIGN_FOLLOWS.match(passage.text, end):
            value = _key_after(passage, start, end)
            if value:
                yield *value, CREDENTIAL


def passwords_after_names(passage: LabelledText) -> Iterator[Found]:
    """Finds the passwords that follow a user's name and a slash, as in `login: admin / …`."""
    text = passage.text
    for _, end in passage.places(LOGIN_WORDS):
        if "/" not in text[end : end + _REACH_FOR_KEY_OR_SLASH]:
            continue
        pair = re.compile(_NAME_AND_PASSWORD, re.ASCII).match(text, end, end + _REACH_FOR_PAIR)
        if pair and _holds_password(pair) and not is_in_file_name(text, end):
            yield *pair.span("password"), PASSWORD


def _holds_password(pair: re.Match[str]) -> bool:
    """Tells whether what follows the slash is a password, and not the rest of a path."""
    value = _bare(pair["password"])
    needed = _SIGN
    if pair["blank"]:  # a path has no blanks around its slash, so a digit is enough
        needed = _DIGIT_OR_SIGN
    return bool(re.search(needed, value) and re.search("[A-Za-z]", value)) and is_password(value)


def _value_after(lower: str, end: int, shape: str = _VALUE) -> re.Match[str] | None:
    """Matches the gap and the value after the label that ends at `end`, if it announces a value."""
    gap = re.compile(f"{_GAP}(?P<value>{shape})").match(lower, end, end + _REACH_FOR_VALUE)
    if gap is None or re.compile(_NOT_THE_SECRET).match(lower, end, end + _LONGEST_LABEL):
        return None
    if gap["below"] and not re.compile(_LINE_END).match(lower, gap.end()):
        return None  # a value below its label stands alone on its line
    if re.match(_ANOTHER_SETTING, gap["value"]):
        return None
    return gap


def _password_after(passage: LabelledText, start: int, end: int) -> tuple[int, int] | None:
    """Returns the place of the password that the label from `start` to `end` introduces."""
    text = passage.text
    if not re.search(_SIGN_OF_A_PASSWORD, text[end : end + _REACH_FOR_PASSWORD_SIGN]):
        return None
    if not _is_everyday_word(text[start:end]):
        gap = _value_after(passage.lower, end, _UNUSUAL)
        if gap and (gap["sign"] or gap["verb"]):
            return gap.span("value")
    gap = _value_after(passage.lower, end)
    if gap and _is_password_here(passage, start, end, gap):
        return gap.span("value")
    return None


def _is_password_here(passage: LabelledText, start: int, end: int, gap: re.Match[str]) -> bool:
    """Tells whether the value after a label is a password. A weaker label needs a stronger value."""
    text = passage.text
    label = passage.lower[start:end]
    value = _bare(text[gap.start("value") : gap.end("value")])
    if gap["verb"] and is_exclamation(value):
        return False
    is_everyday_word = _is_everyday_word(text[start:end])
    is_variable = _is_variable(text, start, end, gap)
    if re.fullmatch(r"[\d*#]+", value):
        # A number counts only if it ends the phrase, and so is no count of something.
        ends_phrase = re.compile(_ENDS_PHRASE).match(text, gap.end()) is not None
        return ends_phrase and not is_everyday_word and is_password(value, certain=True)
    if is_everyday_word and not is_variable:
        is_option = text[start - 1 : start] not in (" ", "\n", "") or gap["sign"] is not None
        is_strong = re.search(_STRONG, value) is not None or is_key(value)
        return label == "pass" and is_option and is_strong and is_password(value)
    is_announced = gap["sign"] or gap["verb"] or gap["quote"]
    if label in languages.LABELS_IN_LATIN_SCRIPT and not is_announced:
        return value.isalnum() and is_random(value) and is_password(value)
    if gap["sign"] is None and not is_variable:
        is_more_than_a_word = re.search(_DIGIT_OR_SIGN, value) is not None or is_key(value)
        return is_more_than_a_word and is_password(value)
    return is_password(value, certain=is_variable)


def _is_everyday_word(label: str) -> bool:
    """Tells whether a label is "pass" or "pin", which are more often a verb or a verdict."""
    return label.lower() in ("pass", "pin") and label != "PIN"


def _is_variable(text: str, start: int, end: int, gap: re.Match[str]) -> bool:
    """Tells whether a label is a variable that is set, as in `PASS=…` and `DB_PASS: "…"`."""
    if not text[start:end].isupper():
        return False
    if gap["sign"] == "=" and text[gap.end("sign")] != " ":
        return True
    return bool(gap["quote"]) and text.endswith("_", 0, start)


def _key_after(passage: LabelledText, start: int, end: int) -> tuple[int, int] | None:
    """Returns the place of the credential that the label from `start` to `end` introduces."""
    lower = passage.lower
    if lower.startswith("sig=", start):  # its sign belongs to the gap
        end -= 1
    if lower.startswith("s", end):  # a plural
        end += 1
    gap = _value_after(lower, end)
    if gap is None:
        return None
    first, last = gap.span("value")
    value = _bare(re.split("[&|]", passage.text[first:last])[0])
    before = lower[max(0, start - _LONGEST_LABEL) : start]
    if len(value) < _SHORTEST_KEY or re.search(f"{PUBLIC}$|alt=media", before):
        return None
    if is_key(value):
        return first, last
    # People choose a signing secret as they choose a password.
    is_signing_secret = lower.startswith(("secret", "sig", "시크릿"), start) and gap["sign"]
    is_mixed = re.search(r"[!@#$%^*]|[a-z]\d.*[A-Z]", value) or is_random(value)
    if is_signing_secret and is_mixed and is_password(value):
        return first, last
    return None


def _bare(value: str) -> str:
    """Removes the punctuation and the markup that follow a value."""
    return value.partition("</")[0].rstrip(".:?)]}|\\").removesuffix("**")
