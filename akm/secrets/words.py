"""Finds a password that is a plain word, such as the one in "the wifi password is …".

The word's shape says nothing here, so three other things must hold. The label introduces the word.
The word ends its clause, or stands in quotes. It is not a word that people say about passwords.
"""

import re
from functools import cache
from pathlib import Path

from akm.secrets import languages
from akm.secrets.values import is_stand_in

_SHORTEST_WORD = 4
_SHORTEST_HANGUL_WORD = 2
_REACH_BEFORE = 60
_REACH_AFTER = 200

_FULL_LABELS = ("password", "passphrase", "passcode", "pass", "pw")
_SHORT_LABELS = ("passwd", "pwd", "psk")
_HANGUL = "[가-힣]"

_OF_WHAT = rf"(?: (?:(?:for|of|on|to|at) [^\n:=.,;]{{1,40}}?|{languages.OF_WHAT}))?"
_INTRODUCTION = (
    rf"""["']?(?P<of_what>{_OF_WHAT})(?: ?\([^()\n]{{1,30}}\))?(?:"""
    r"(?P<colon>[ \t]*(?:: *\||::?|：|=>|->|→| [—–-] | lautet:? ))"
    r"|(?P<equals> *(?::=|=))"
    r"|(?P<cell> *\|)"
    r"|(?P<verb>(?: is| was|'s| will be)(?: now| still| just| simply)?:? "
    r"|(?: is| was| has been)?(?: now)? (?:set|reset|changed|updated) to )"
    r"|(?P<to> to )"
    rf"|(?P<foreign> (?:{languages.IS}):? )"
    rf"|(?P<particle>[은는이가을를]:? (?:그냥 |이제 )?| ?{languages.IS_UNSPACED})"
    r"|(?P<heading>(?=\n)))"
    r"(?P<below>[ \t]*+\n\n?(?:```\w*\n)?[ \t]*+(?:[-*>:] )?)?[ \t]*+"
)
_WORD = r"(?:[가-힣]++\d*+|[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ\d]*+(?:[-_][A-Za-zÀ-ɏ\d]++)*+)"
_PHRASE = r"(?-i:[a-z]{4,}+(?: [a-z]{4,}+){3,7}+)(?=\.?[ \t]*(?:\n|\Z))"
_VALUE = (
    rf"""(?:["'`“‘„«「](?P<quoted>{_WORD}(?: {_WORD}){{0,2}})["'`”’“»」]"""
    rf"|(?P<bare>{_PHRASE}|{_WORD}))"
)
# In `ID/PW: bob / …` the name comes first.
_NAME_LABEL = r"(?:id|user|username|login|아이디|계정) ?/ ?\Z"
_NAME = r"[\w.@-]{1,60} ?/ ?"

_COPULA = r"(?:입니다|이에요|이예요|예요|에요|이야|이다|이고|이니까|인데|이래|이었어|였어|야|임)"
_LINE_END = r"""[.!]?[ \t\r]*(?:\n|\Z)| +#"""
_CLAUSE_END = (
    rf"""{_LINE_END}|[.,;!](?:\s|\Z)|["'`”](?![a-z])|[)}}。，]| ?[|<]| \("""
    r"| [—–/-] | {1,8}\w+: | +[\U0001F300-\U0001FAFF]"
    r"| (?:and|but|so|for|on|at|if|until|now|btw|please|thanks)\b"
    rf"| ?{_COPULA}| ?です| ?으?로 (?:바[꾸꿨꿔꿈뀌]|변경|설정)"
)
_SETS = r"\b(?:set|reset|changed?|updated?)\b[^\n.]{0,40}\Z"
_LOGIN_BEFORE = r"(?:wi-?fi |\b(?:user|username|login|id)\s?[:=] ?\S+[\s,;/|-]+)\Z"
# These make the label a topic or a setting, as in `Forgot password:` and `showPassword:`.
_TOPIC_BEFORE = (
    r"(?:(?<![a-z])(?:forgot|forgotten|reset|change|show|hide|confirm|require|use|has|no|without"
    r"|ask|check|get|set|invalid|wrong|empty|weak|strong|knows?|one.time)(?: (?:a|the|your))?[ _-]?"
    r"|[a-z]/|\d)\Z"
)
# A sentence about passwords in general gives none away.
_GENERAL_BEFORE = (
    r"\b(?:a|an|any|each|every|if|when|whether|unless|until|ensure|which|what)"
    r"(?: (?!my|our)[\w'-]+){0,2} \Z"
)

_NAMES_SECRET = r"pass(?:w|ph)|pwd|secret|token|credential|hash|vault|crypt"
_PARTICIPLE_OR_ABSTRACT = r"[a-z]{2}(?:(?<!e)ed|[st]ions?|ments?|ity|[ae]nce|ally|ately|ously)\Z"
_ADJECTIVE = r"[a-z]{3}(?:ing|[ai]ble|ive|ous|less|ful|ical|ic|ent|[ao]ry|(?<!f)ish|(?<![fl])ly)\Z"
_KOREAN_PREDICATE = (
    r"(?:[음함됨됌것거중요죠까]|니다|[하한되된있없같르는]다|[았었였했됐렸겠꿨졌냈][가-힣]?)\Z"
)
_KOREAN_MUST = r"[어여워둬꿔춰쳐져려써돼]야\Z"
_KOREAN_SENTENCE_END = r"[다어아해돼지네고게며면서데래자라나니가을를은는에로만도]\Z"


def plain_word_after(text: str, lower: str, start: int, end: int) -> tuple[int, int] | None:
    """Returns the place of the plain word that the label from `start` to `end` introduces."""
    label = lower[start:end]
    before = lower[max(0, start - _REACH_BEFORE) : start]
    if label.startswith(("pin", "핀")):
        return None  # a PIN is a number
    if label == "pass" and not re.search(_LOGIN_BEFORE, before):
        return None  # it is more often a verb, or a verdict
    name = ""
    if re.search(_NAME_LABEL, before):
        name = _NAME
    pattern = re.compile(_INTRODUCTION + name + _VALUE, re.IGNORECASE)
    match = pattern.match(text, end, end + _REACH_AFTER)
    if match is None:
        return None
    if not name and not _introduces(label, before, match):
        return None
    group = "bare"
    if match["quoted"]:
        group = "quoted"
    word = match[group]
    if group == "bare" and re.match(_HANGUL, word):
        word = _korean_noun(word, match)
    if not word or (group == "bare" and not _ends_clause(match)):
        return None
    if _is_heading_row(match):
        return None
    is_predicate = group == "bare" and bool(match["verb"])
    # The best-known passphrase, which many people copy, starts with an ordinary word.
    parts = word.removeprefix("correct ").split()
    if not all(is_chosen_word(part, is_predicate=is_predicate) for part in parts):
        return None
    return match.start(group), match.start(group) + len(word)


def is_chosen_word(word: str, *, is_predicate: bool = False) -> bool:
    """Tells whether a word may be a password, and not a remark on one.

    A predicate follows "is", and there any adjective is a remark.
    """
    if not re.fullmatch(_WORD, word) or is_stand_in(word):
        return False
    if re.match(_HANGUL, word):
        return len(word) >= _SHORTEST_HANGUL_WORD and not _is_ordinary_korean(word)
    lower = word.lower()
    is_variable = word.isupper() and "_" in word
    if len(word) < _SHORTEST_WORD or is_variable or lower in languages.LABELS:
        return False
    if re.search(_NAMES_SECRET, lower) or lower in _ordinary_words():
        return False
    # The last word of a compound says what it is: `case-sensitive`, `userInput`.
    head = re.split(r"[-_]|(?<=[a-z])(?=[A-Z])", word)[-1].lower()
    if {head, head.removesuffix("s")} & _ordinary_words():
        return False
    if re.search(_PARTICIPLE_OR_ABSTRACT, head):
        return False
    return not (is_predicate and re.search(_ADJECTIVE, head))


def is_exclamation(value: str) -> bool:
    """Tells whether a value is a remark with an exclamation mark, as in "the password is wrong!"."""
    if not re.fullmatch("[a-z]+!", value):
        return False
    word = value.removesuffix("!")
    return word in _ordinary_words() or bool(re.search(_PARTICIPLE_OR_ABSTRACT, word))


def _introduces(label: str, before: str, match: re.Match[str]) -> bool:
    """Tells whether the label, with the words on both sides of it, announces a value."""
    if match["to"]:
        return bool(re.search(_SETS, before))
    if re.search(_TOPIC_BEFORE, before) and not match["particle"] and not match["equals"]:
        return False
    if match["heading"] is not None:
        is_heading = re.search(r"(?:\A|\n)#{1,6} [^\n]*\Z", before)
        return bool(is_heading) and not match["of_what"]
    if match["quoted"]:
        return True
    if match["foreign"] or (match["verb"] and label in languages.LABELS):
        return False  # any adjective may follow, and only English ones are known by their ending
    if match["verb"] and re.search(_GENERAL_BEFORE, before):
        return False
    if label in _SHORT_LABELS:
        return not match["verb"] and not match["of_what"] and "-" not in match[0].split()
    known = _FULL_LABELS + languages.LABELS_WITH_WORD_LIST + languages.LABELS_IN_OTHER_SCRIPTS
    return label in known or bool(re.match(_HANGUL, label))


def _ends_clause(match: re.Match[str]) -> bool:
    """Tells whether the matched word is the last of its clause, line or cell."""
    text = match.string
    if match["below"]:
        # The first item of a list is no value.
        return bool(re.compile(rf"(?:{_LINE_END})(?![ \t]*[-*] )").match(text, match.end()))
    if match["equals"]:
        # In a call, the word is a variable.
        return bool(re.compile(rf"{_LINE_END}|;\w| \w+=").match(text, match.end()))
    if match["cell"]:
        return bool(re.compile(r" *\|").match(text, match.end()))
    return bool(re.compile(_CLAUSE_END).match(text, match.end()))


def _is_heading_row(match: re.Match[str]) -> bool:
    """Tells whether the matched word is the head of a table's next column."""
    rule_below = re.compile(r".*\n[ |:]*---").match(match.string, match.end())
    return bool(match["cell"] and rule_below)


def _korean_noun(word: str, match: re.Match[str]) -> str:
    """Returns the word without its copula, or nothing if the word is a sentence's verb."""
    noun = re.sub(rf"{_COPULA}\Z", "", word)
    if re.search(_KOREAN_MUST, word):
        return ""
    if noun != word or not match["particle"]:
        return noun
    is_topic = match["particle"].startswith(("은", "는"))
    is_last = re.compile(rf"{_LINE_END}| {_COPULA}").match(match.string, match.end())
    if is_topic and is_last and not re.search(_KOREAN_SENTENCE_END, word):
        return word
    return ""


def _is_ordinary_korean(word: str) -> bool:
    """Tells whether the word is a verb, or starts or ends with an ordinary word."""
    if re.search(_KOREAN_PREDICATE, word):
        return True
    starts = {word[: cut + 1] for cut in range(len(word))}
    ends = {word[cut:] for cut in range(len(word))}
    return not _ordinary_words().isdisjoint(starts | ends)


@cache
def _ordinary_words() -> frozenset[str]:
    """Reads the words that people say about passwords from `words.txt`."""
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
