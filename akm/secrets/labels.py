"""Credentials that a label gives away: `**Password:** …`, `DB_PASS=…`, `토큰은 …`, a table's column."""

import re
from collections.abc import Iterable, Iterator

from akm.secrets import languages
from akm.secrets.cards import CODE_KIND, CODE_LABEL, CODE_WORDS, labelled_card_codes
from akm.secrets.markup import Reading, markup
from akm.secrets.values import MIXED_RUN, Found, is_key, is_password, is_random
from akm.secrets.words import is_chosen_word, is_exclamation, plain_word_after

# The text is searched for these with `str.find`, which is many times faster than a pattern.
_PASSWORD_WORDS = (
    "pass",
    "pw",
    "psk",
    "pin",
    "비밀",
    "비번",
    "암호",
    "패스워드",
    "핀",
    *languages.LABELS,
)
_LOCK_WORDS = ("door", "gate", "alarm", "lock", "safe", "도어락", "현관", "금고", "사물함")
_KEY_WORDS = (
    "key",
    "secret",
    "token",
    "credential",
    "_auth",
    "sig=",
    "키",
    "토큰",
    "시크릿",
    "密钥",
    "令牌",
)
_LOGIN_WORDS = (
    "login",
    "account",
    "cred",
    "pw",
    "passw",
    "admin",
    "계정",
    "로그인",
    "비번",
    "비밀번호",
    "관리자",
)
_RECOVERY_WORDS = (
    "12 words",
    "24 words",
    "recovery ",
    "backup code",
    "seed",
    "mnemonic",
    "복구",
    "백업 ",
    "니모닉",
    "시드",
)
_LABEL_WORDS = frozenset(
    _PASSWORD_WORDS + _LOCK_WORDS + _KEY_WORDS + _LOGIN_WORDS + _RECOVERY_WORDS + CODE_WORDS
)
_ASCII_LABEL_WORDS = tuple(filter(str.isascii, _LABEL_WORDS))
_LONGEST_LABEL = 20

_BLANK_LINES = re.compile(r"\n\n+")
_DIGITS = re.compile(r"\d{4}")
_SIGN_FOLLOWS = re.compile(r"""\w{0,12}["'* ]{0,3}[:=][ "'`*]{1,3}\S{8}""")

_PASSWORD_LABEL = (
    r"(?:pass(?:word|wd|phrase|code)|(?:(?<![a-z])|(?<=db|pg)|(?<=ssh|key)|(?<=store)|(?<=require))"
    r"(?:pass|pwd?|psk|pin(?: code| number| ?번호| ?코드)?))(?![a-z])"
    rf"|비밀 ?번호|비번|암호 ?문구|암호(?!화)|패스워드|핀 ?번호|{languages.LABEL}"
)
_RECOVERY_LABEL = (
    r"(?:recovery|backup|seed) (?:codes?|key|phrase|words)|(?:12|24) words|mnemonic"
    r"|니모닉|(?:복구|백업|시드) ?(?:코드|키|문구|구문)"
)
_NOT_THE_SECRET = (
    r"[ _-]?(?:id|name|file|path|url|uri|type|hash|len|length|count|policy|field|arn|ref|version"
    r"|fingerprint|prefix|expir\w*|ttl|min\w*|max\w*|rotat\w*|reset|manager)(?![a-z])"
    r"| ?(?:이름|지문|해시|경로)"
)
_PUBLIC = (
    r"(?:public|pub|publishable|primary|foreign|cache|idempotency|partition|sort|ssh|gpg|host|site"
    r"|object|s3|row|page|next|continuation|csrf|issue|project|anon|file|공개|캐시|멱등|기본|외래)[ _-]?"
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
_TABLE = r"(?m)^([^|\n]*+\|.*+)\n(?=.*\|)[ >:|-]++\n((?:[^|\n]*+\|.*+\n?)++)"
_COMMAS = r'(?m)^((?:"?\w{1,30}"?,)++"?\w{1,30}"?)\n((?:[^,\n]*+,.*+\n?)++)'
_VALUE = r"[!#-&(-+\--:<-_a-~]{4,400}+"
_MARKED_WORD = r"[*_=~%]*[A-Za-z-]+\.?[*_=~%]+"
_LINE_END = r"""["'`*.]{0,3}[ \t]*(?:\n|\Z)"""
# The words that give a sentence away, where a phrase has none of them.
_PROSE = (
    "the|and|for|from|with|your?|not|only|when|per|via|see|ask|use|set|same|are|must|should|never"
    r"|every|each|[a-z]+(?:ed|ion|ions|ment|ity)|\w*(?:pass|secret|key)\w*"
)
_LOCK_CODE = (
    r"(?:(?:door|gate|alarm|lock(?:box|er)?|safe)(?: \w+)? (?:code|combo|combination)"
    r"|(?:도어락|현관문?|금고) ?(?:번호|코드))(?: is| was|는|은)?[ :=*`|]{1,5}([#*]?\d{4,10}[#*]?)(?![\da-z-])"
)
# Passwords that are not one word of ASCII: an app password, a phrase, one with Hangul in it.
_UNUSUAL = (
    r"(?=[a-z -]{0,17}[^aeiou -]{3})[a-z]{4}(?:[ -][a-z]{4}){3}(?![a-z])"
    r"|(?<=[\"“])(?:[a-z]{3,}(?: [a-z]{3,}){3,7}|(?=[^\"”\n]{0,30}\d)(?:\w{1,8} ){2,6}\w{1,8})(?=[\"”])"
    rf"|(?![a-z ]*\b(?:{_PROSE})\b)(?:[a-z]{{3,}}(?: [a-z]{{3,}}){{3,7}}|[a-z]{{15,}})(?={_LINE_END})"
    rf"|(?=\S{{0,20}}[^\0-~]\d)\S{{5,30}}[!@#$](?={_LINE_END})"
)
_RECOVERY_VALUE = (
    r"(?:[^\n:]{0,40}:|는|은| is| are|(?= ))[\s*`\"-]{1,12}+((?:[a-z]{3,8} ){11,23}[a-z]{3,8}"
    r"|(?:(?=[a-z-]{0,19}\d)(?!\d{4}-\d\d-)(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6})+|[a-z\d]{8,12})(?![\w.])[\s,`-]{0,6}){1,20}+)"
)


def labelled_secrets(text: str) -> Iterator[Found]:
    """Finds the secrets that follow a label, whatever Markdown stands around either.

    The text is searched as written and again without markup, since a sign may be part of a password.
    """
    lower = _lowered(text)
    present = _label_words_in(lower)
    for first, last in _passages(lower, present):
        for start, end, kind in _in_passage(text[first:last], lower[first:last], present):
            yield first + start, first + end, kind


def _label_words_in(lower: str) -> set[str]:
    """Finds the label words that a text has. They are few, and all later steps look only for them."""
    if lower.isascii():
        return set(filter(lower.__contains__, _ASCII_LABEL_WORDS))
    return set(filter(lower.__contains__, _LABEL_WORDS))


def _passages(lower: str, present: set[str]) -> list[tuple[int, int]]:
    """Finds the paragraphs that may hold a label, each with the next, which may hold its value."""
    passages: list[tuple[int, int]] = []
    paragraph_end = 0
    for place, _ in sorted(_places(lower, present, present)):
        if place < paragraph_end:
            continue
        start = max(0, lower.rfind("\n\n", 0, place))
        paragraph_end = _paragraph_end(lower, place)
        if passages and start <= passages[-1][1]:
            start, _ = passages.pop()
        passages.append((start, _paragraph_end(lower, paragraph_end)))
    return passages


def _paragraph_end(text: str, place: int) -> int:
    blank_lines = _BLANK_LINES.search(text, place)
    if blank_lines is None:
        return len(text)
    return blank_lines.end()


def _in_passage(text: str, lower: str, present: set[str]) -> Iterator[Found]:
    reading = Reading(text, markup(text))
    as_read: list[Found] = []
    if reading.text != text:
        lower_reading = _lowered(reading.text)
        words_read = _label_words_in(lower_reading)  # markup may have stood inside a word
        for start, end, kind in _after_labels(reading.text, lower_reading, words_read):
            as_read.append((*reading.original(start, end), kind))
    starts = {start for start, _, _ in as_read}
    for start, end, kind in _after_labels(text, lower, present):
        # The last sign of `*required*` is markup, and does not make the word a password.
        is_marked_word = reading.hides(end - 1) and re.fullmatch(_MARKED_WORD, text[start:end])
        if not is_marked_word or not starts.isdisjoint(range(start, end)):
            yield start, end, kind
    yield from as_read


def _lowered(text: str) -> str:
    """Returns the text in lower case, with each character in its place."""
    lower = text.lower()
    if len(lower) != len(text):  # a few letters grow when lowered
        lower = "".join(character.lower()[0] for character in text)
    return lower


def _after_labels(text: str, lower: str, present: set[str]) -> Iterator[Found]:
    for start, _ in _places(lower, _PASSWORD_WORDS, present):
        if label := re.compile(_PASSWORD_LABEL).match(lower, start, start + _LONGEST_LABEL):
            yield from _password_after(text, lower, start, label.end())
            if word := plain_word_after(text, lower, start, label.end()):
                yield *word, "a password"
    for start, end in _places(lower, _KEY_WORDS, present):
        if MIXED_RUN.search(text, end, end + 120) or _SIGN_FOLLOWS.match(text, end):
            yield from _key_after(text, lower, start, end - lower.startswith("sig=", start))
    yield from _codes(lower, present)
    if not present.isdisjoint(CODE_WORDS):
        yield from labelled_card_codes(lower)
    for _, end in _places(lower, _LOGIN_WORDS, present):
        if "/" in text[end : end + 120]:
            yield from _pair_after(text, end)
    if "|" in text and "--" in text:
        yield from _in_columns(text, lower)
    if "password" in lower and "," in text:
        yield from _in_columns(text, lower, _COMMAS, ",")


def _codes(lower: str, present: set[str]) -> Iterator[Found]:
    """Those that open a lock, or recover an account."""
    for start, end in _places(lower, _LOCK_WORDS, present):
        if _DIGITS.search(lower, end, end + 40) and (
            code := re.compile(_LOCK_CODE).match(lower, start)
        ):
            yield *code.span(1), "a lock's code"
    for start, end in _places(lower, _RECOVERY_WORDS, present):
        if not re.search(r"[:\d]", lower[end : end + 50]):
            continue
        codes = re.compile(f"(?:{_RECOVERY_LABEL}){_RECOVERY_VALUE}").match(
            lower, start, start + 600
        )
        if codes and not re.search(r"xxxx|\b(?:the|and|your|with)\b", codes[1]):
            yield codes.start(1), codes.start(1) + len(codes[1].rstrip("\n ,`-")), "a recovery code"


def _places(text: str, words: Iterable[str], present: set[str]) -> Iterator[tuple[int, int]]:
    """Finds the start and the end of each of these words, among those that are `present`."""
    for word in filter(present.__contains__, words):
        start = text.find(word)
        while start >= 0:
            yield start, start + len(word)
            start = text.find(word, start + 1)


def _value_after(lower: str, end: int, value: str = _VALUE) -> re.Match[str] | None:
    gap = re.compile(f"{_GAP}(?P<value>{value})").match(lower, end, end + 600)
    if gap is None or re.compile(_NOT_THE_SECRET).match(lower, end, end + 20):
        return None
    stands_alone = not gap["below"] or re.compile(_LINE_END).match(lower, gap.end())
    return (
        gap
        if stands_alone and not re.match(r"[a-z_]{4,}=(?![=\w])|[a-z]+_\w+=.", gap["value"])
        else None
    )


def _password_after(text: str, lower: str, start: int, end: int) -> Iterator[Found]:
    if not re.search(r"[\d!@#$%^&*:=\"“：]|[은는] [a-z]", text[end : end + 80]):
        return
    label = lower[start:end]
    is_word = label in ("pass", "pin") and text[start:end] != "PIN"
    if not is_word and (gap := _value_after(lower, end, _UNUSUAL)) and (gap["sign"] or gap["verb"]):
        yield *gap.span("value"), "a password"
    elif gap := _value_after(lower, end):
        value, sign = _bare(text[slice(*gap.span("value"))]), gap["sign"]
        is_variable = sign == "=" and text[start:end].isupper() and text[gap.end("sign")] != " "
        is_variable |= (
            bool(gap["quote"]) and text[start - 1 : end].isupper() and text[start - 1] == "_"
        )
        if re.fullmatch(
            r"[\d*#]+", value
        ):  # a number that ends the phrase, and is no count of something
            ends = re.compile(r"(?m)\W{0,2}$|[,.)] |입니|이[다야에고]|[예임]| \(").match(
                text, gap.end()
            )
            found = bool(ends) and not is_word and is_password(value, certain=True)
        elif is_word and not is_variable:  # also a verb, and a verdict
            is_option = text[start - 1 : start] not in (" ", "\n", "") or sign is not None
            found = is_option and label == "pass" and is_password(value) and _is_strong(value)
        elif label in languages.LABELS_IN_LATIN_SCRIPT and not (
            sign or gap["verb"] or gap["quote"]
        ):
            found = value.isalnum() and is_random(value) and is_password(value)
        elif sign is None and not is_variable:
            found = is_password(value) and bool(re.search(r"[\d!@#$%^&*]", value) or is_key(value))
        else:
            found = is_password(value, certain=is_variable)
        if found and not (gap["verb"] and is_exclamation(value)):
            yield *gap.span("value"), "a password"


def _is_strong(value: str) -> bool:
    return bool(re.search(r"[!@#$%^&*]|[A-Z].*\d|\d.*[A-Z]|^[a-z]{6,}\d\d+$", value)) or is_key(
        value
    )


def _key_after(text: str, lower: str, start: int, end: int) -> Iterator[Found]:
    if not (gap := _value_after(lower, end + lower.startswith("s", end))):
        return
    first, last = gap.span("value")
    value, before = _bare(re.split("[&|]", text[first:last])[0]), lower[max(0, start - 20) : start]
    if len(value) < 8 or re.search(f"{_PUBLIC}$|alt=media", before):
        return
    # People choose a signing secret as they choose a password.
    is_mixed = re.search(r"[!@#$%^*]|[a-z]\d.*[A-Z]", value) or is_random(value)
    chosen = lower[start] in "s시" and gap["sign"] and is_mixed
    if is_key(value) or (chosen and is_password(value)):
        yield first, last, "a credential"


def _pair_after(text: str, end: int) -> Iterator[Found]:
    """`login: admin / …`, and `ID/PW: admin / …`."""
    pair = re.compile(
        r"[^\n/]{0,40}?[:\s][ *`]{0,4}[\w.@+-]{2,60}+`?( ?)/\1`?([!#-&(-+\-.0-:<-_a-~]{6,80}+)(?!/)",
        re.ASCII,
    ).match(text, end, end + 250)
    value = _bare(pair[2]) if pair else ""
    sure = pair and re.search(r"[!@#$%^&*]" if not pair[1] else r"[\d!@#$%^&*]", value)
    if pair and sure and re.search("[A-Za-z]", value) and is_password(value):
        yield *pair.span(2), "a password"


def _in_columns(text: str, lower: str, shape: str = _TABLE, between: str = "|") -> Iterator[Found]:
    for table in re.finditer(shape, lower):
        kinds = [_column_kind(head) for head in table[1].split(between)]
        if any(kinds):
            offset = table.start(2)
            for row in text[offset : table.end(2)].split("\n"):
                cells = zip(row.split(between), kinds, strict=False)
                yield from _in_cells(cells, offset)
                offset += len(row) + 1


def _column_kind(head: str) -> str:
    """Returns the kind of secret that a column with this head holds, or nothing."""
    head = head.strip(' *`":')[-40:]
    if head not in ("pass", "pin") and re.search(f"(?:{_PASSWORD_LABEL})$", head):
        return "a password"
    if head.endswith(_KEY_WORDS) and not re.search(_PUBLIC, head):
        return "a credential"
    if re.fullmatch(CODE_LABEL, head):
        return CODE_KIND
    return ""


def _in_cells(cells: Iterator[tuple[str, str]], offset: int) -> Iterator[Found]:
    for cell, kind in cells:
        value = cell.strip(' `*"')
        if kind and _is_of_kind(value, kind):
            start = offset + cell.index(value)
            yield start, start + len(value), kind
        offset += len(cell) + 1


def _is_of_kind(value: str, kind: str) -> bool:
    if kind == CODE_KIND:
        return bool(re.fullmatch(r"\d{3,4}", value))
    is_one_word = bool(re.fullmatch("[!-~]{4,400}", value))
    if kind == "a credential":
        return is_one_word and is_key(value)
    return (is_one_word and is_password(value)) or is_chosen_word(value)


def _bare(value: str) -> str:
    """Without the punctuation and markup that follow it."""
    return value.partition("</")[0].rstrip(".:?)]}|\\").removesuffix("**")
