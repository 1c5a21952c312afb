"""Just enough Korean: particles and endings come off by rule, with no dictionary to load."""

import re

_FIRST = ord("가")

_PARTICLES = (
    "(?:들)?(?:에서|에게|한테|으로|로|에|와|과|이랑|랑|까지|부터|보다|처럼|마다|만|이나|이라|밖에)?"
    "(?:은|는|이|가|을|를|의|도|만|서|써|요)?"
)
# 하다, 되다 and 이다 turn a noun into a predicate; what is left of them is never the topic.
_LIGHT_VERBS = (
    "(?:하|되|시키|했|됐|되었|하였|시켰|이었|였)"
    "(?:다|고|는|며|면|면서|여|어|어서|어야|기|지|게|도록|려면|려고|나|나요|니|자|세요|던|는데|는지|지만"
    "|므로|습니다|어요|을|음|다가|기로|기를|기가|십시오|더라|죠|었다|다면)?"
    "|[한된](?:다|다면|다고|다는|지|가|가요)?|[할될](?:까|까요|지|수록)?|[함됨임인]"
    "|[합됩입]니[다까]|[해돼](?:서|야|요|도|라|줘|주세요)?|이다|이고|이며|이면|인데|인지|인가요?|이야|이에요|예요"
)
_ENDINGS = (
    "(?:았|었|겠)?(?:습니다|는다|는데|는지|으면|으려면|려면|려고|지만|도록|어서|아서|어야|아야|어요|아요"
    "|나요|세요|니다|을까|을까요|다|고|면|며|기|지|게|던|어|아|나|까)"
)
_NOUN_TAIL = f"(?<=..)(?:{_LIGHT_VERBS})$|(?<=.){_PARTICLES}$"
_VERB_TAIL = f"(?<=.)(?:{_ENDINGS})$"

_INITIALS = "g kk n d tt r m b pp s ss _ j jj ch k t p h".split()  # noqa: SIM905
_VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()  # noqa: SIM905
_FINALS = "_ k k k n n n t l k m l l l p l m p p t t ng t t k t p t".split()  # noqa: SIM905


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def stem(word: str) -> str:
    """`규칙을` and `규칙은` give `규칙`; `배포했다` gives `배포`; `보낸다` gives `보내`."""
    if len(word) > 20:
        return word
    noun = re.sub(_NOUN_TAIL, "", word, count=1)
    if noun != word or len(word) < 3 or not (ending := re.search(_VERB_TAIL, word)):
        return noun
    verb = word[: ending.start()]
    initial, vowel, final = _jamo(verb[-1])
    if final in (4, 8, 17, 20):  # ㄴ ㄹ ㅂ ㅆ belong to the ending
        return verb[:-1] + chr(_FIRST + (initial * 21 + vowel) * 28)
    return verb


def romanise(text: str) -> str:
    """Hangul in Latin letters, syllable by syllable, for vaults that want ASCII file names."""

    def spell(syllable: str) -> str:
        initial, vowel, final = _jamo(syllable)
        return (_INITIALS[initial] + _VOWELS[vowel] + _FINALS[final]).replace("_", "")

    return "".join(spell(c) if is_hangul(c) else c for c in text)


def _jamo(syllable: str) -> tuple[int, int, int]:
    code = ord(syllable) - _FIRST
    return code // 588, code // 28 % 21, code % 28
