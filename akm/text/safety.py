"""Recognising a rule whose breach would be an accident: one on approval, deletion or secrets."""

import re

from akm.text.decoding import fold

_SUBJECT = (
    r"\b(?:approv\w+|permission|consent|sign-?off|confirm\w*|ask\w*|go-ahead|delet\w+|remov\w+|drop\w*"
    r"|wip(?:e|ing)|truncat\w+|eras\w+|overwrit\w+|rm|force[- ]push\w*|secrets?|passwords?|tokens?"
    r"|credentials?|(?:api|private|ssh) keys?|env)\b"
    r"|승인|허락|동의|컨펌|확인[을 ]*받|물어|묻고|삭제|지우|지워|덮어|강제 ?푸시"
    r"|비밀|토큰|시크릿|자격 ?증명|인증 ?정보|(?:api|개인) ?키"
)
_ORDER = (
    r"\b(?:never|must|do not|don't|always|only (?:with|after|when|if)|without|before|requires?|needs?"
    r"|unless|until|off limits|forbidden|not allowed|under no)\b"
    r"|절대|반드시|금지|말 ?것|[지진] ?마|않는다|않기|안 ?된다|안 ?됨|없이|전에|먼저|받[는은고아을]|필수|꼭 "
)
_HEALTH = (
    r"\b(?:allerg\w+|anaphyla\w+|intoleran\w+|coeliac|celiac|diabet\w+|epilep\w+|pregnan\w+|medication|doctor)\b"
    r"|알레르기|알러지|당뇨|임신|복용"
)
_BAN = r"(?:^|[.:] )never\b|절대"
_WISH = (
    r"\b(?:never|always|must|should|do not|don't|avoid|prefers?|wants?|likes?|only|use)\b"
    r"|절대|항상|반드시|금지|않는다|[할말] 것|선호|원한다|한다\b|不要|必須|必须|禁止"
)
_OPENING = 2000  # only this many characters are read, so that a long note costs little


def is_order(text: str) -> bool:
    """Tells whether a text may tell an agent what to do, and is more than a fact."""
    return re.search(_WISH, fold(text)) is not None


def is_vital(text: str) -> bool:
    """Tells whether an agent must always know a text: a safety rule, a ban, or a fact of health."""
    if is_safety_rule(text):
        return True
    return re.search(f"{_HEALTH}|{_BAN}", fold(text[:_OPENING])) is not None


def is_safety_rule(text: str) -> bool:
    """Tells whether a sentence of the text gives an order about approval, deletion or secrets."""
    text = fold(text[:_OPENING]).replace("’", "'")
    sentences = re.split(r"[.!?]\s|\n\s*\n", text)
    return any(re.search(_SUBJECT, each) and re.search(_ORDER, each) for each in sentences)
