"""Finds the numbers of payment cards, and their security codes."""

import re
from collections.abc import Iterator

from akm.secrets.values import Found

CODE_KIND = "a card's security code"
CODE_WORDS = ("cvv", "cvc", "csc", "cid", "security code", "보안코드", "보안 코드")
# These labels mean nothing else. The other `CODE_WORDS` count only near a card.
CODE_LABEL = r"cv[vc]2?(?: code| number| ?번호| ?코드)?"

# Each issuer has its first digits, and the lengths of its numbers.
_ISSUERS = {
    "Visa": ("4", (13, 16, 19)),
    "Mastercard": (r"5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720", (16,)),
    "American Express": ("3[47]", (15,)),
    "Diners Club": ("30[0-5]|3[689]", (14, 16)),
    "Discover, RuPay": ("60|64[4-9]|65|508|8[12]", (16, 19)),
    "JCB": ("352[89]|35[3-8]", (16, 19)),
    "UnionPay": ("62", (16, 17, 18, 19)),
    "Maestro": ("50[123]|5[6-8]|63|67", (16, 18, 19)),
    "Mir": ("220[0-4]", (16,)),
    "Korean domestic cards": ("94", (16,)),
}
# A run of digits of another length is more often an id, so it needs a word such as "card".
_USUAL_LENGTHS = (15, 16)
_REACH = 60  # how many characters before a number may say what it is

_DIGITS = re.compile(r"[0-9][0-9 –-]{12}")
_NUMBER = (
    r"(?<![A-Za-z\d])(?:\d{13,19}|\d{4}(?P<gap> {1,2}| ?[–-] ?)"
    r"(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{1,4}))(?![A-Za-z\d])"
)
_FIFTH_GROUP = r"[ –-]\d{3}(?!\d)"
_CARD = (
    r"(?i)(?<![a-z])(?:cards?|cc|pan|visa|mastercard|amex|credit|debit|cv[vc]|carte|tarjeta|cartão)"
    r"(?![a-z])|(?-i:[a-z]Card|cardN)|karte|карт|카드|卡|カード"
)
_OTHER_NUMBER = (
    r"(?i)(?:(?<![a-z])(?:id|order|tracking|invoice|serial|imei|iban|seed|ref|account)|(?-i:Id)"
    r"|주문|송장|계좌)(?:[ _]?(?:number|no|번호))?(?: is|[은는])?\W{0,5}\Z"
)
# The number is a part of an address, a name, a fraction or a longer row of numbers.
_JOINED_BEFORE = r"(?:[/?&]\w{1,30}=|\w[/_-]|\d[.,]|[ A-Z\d]\d\d )\Z"
_JOINED_AFTER = r"[._-]\w| \d{4}(?!\d)"
_EXPIRY = r"(?:0?[1-9]|1[0-2]) ?[/-] ?(?:20)?\d\d"
_CODE = r"(?P<code>\d{3,4})(?![\dA-Za-z]|[./-]\d| ?(?:digits|자리))"
_CODE_AFTER_NUMBER = rf"(?i)[ ,;|/]{{1,4}}(?:exp[a-z]*[.: ]{{0,3}})?{_EXPIRY}[ ,;|/]{{1,4}}{_CODE}"
_CODE_AFTER_LABEL = (
    rf"(?<![a-z])(?:(?P<certain>{CODE_LABEL})|{'|'.join(CODE_WORDS)})"
    rf"""(?: \([^()\n]{{1,30}}\))?(?: is| was|[은는])?[ \t:=：|#"'–—-]{{0,8}}{_CODE}"""
)


def card_numbers(text: str) -> Iterator[Found]:
    """Finds each card number, and the code that follows its expiry date."""
    if not _DIGITS.search(text):  # a cheap search, which spares most texts the full pattern
        return
    for number in re.compile(_NUMBER, re.ASCII).finditer(text):
        end = _card_end(text, number)
        if end is None or not _stands_as_card(text, number.start(), end):
            continue
        yield number.start(), end, "a card number"
        code = re.compile(_CODE_AFTER_NUMBER).match(text, end)
        if code:
            yield *code.span("code"), CODE_KIND


def labelled_card_codes(lower: str) -> Iterator[Found]:
    """Finds the security codes that follow a label such as `CVV`."""
    for code in re.finditer(_CODE_AFTER_LABEL, lower):
        before = lower[max(0, code.start() - _REACH) : code.start()]
        if code["certain"] or re.search(_CARD, before) or any(card_numbers(before)):
            yield *code.span("code"), CODE_KIND


def _card_end(text: str, number: re.Match[str]) -> int | None:
    """Returns where the card number ends, or None if these digits are no card's."""
    if _is_issued(number[0]):
        return number.end()
    fifth = re.compile(_FIFTH_GROUP).match(text, number.end())
    if fifth and number["gap"] and _is_issued(number[0] + fifth[0]):
        return fifth.end()
    return None


def _stands_as_card(text: str, start: int, end: int) -> bool:
    """Tells whether the words around a valid number leave it a card's. One id in ten is valid."""
    before = text[max(0, start - _REACH) : start]
    if re.search(_OTHER_NUMBER, before):
        return False
    if re.search(_CARD, before) and not re.search(r"(?:\d\.|\w/)\Z", before):
        return True
    if re.search(_JOINED_BEFORE, before) or re.compile(_JOINED_AFTER, re.ASCII).match(text, end):
        return False
    is_grouped = not text[start:end].isdigit()
    return is_grouped or end - start in _USUAL_LENGTHS


def _is_issued(number: str) -> bool:
    """Tells whether a number has an issuer's first digits and length, and a right check digit."""
    digits = re.sub(r"\D", "", number)
    for prefix, lengths in _ISSUERS.values():
        if len(digits) in lengths and re.match(prefix, digits):
            return _passes_luhn(digits)
    return False


def _passes_luhn(digits: str) -> bool:
    """Tells whether the last digit is the check digit that Luhn's formula gives."""
    total = 0
    for place, digit in enumerate(reversed(digits)):
        value = int(digit)
        if place % 2:
            value = sum(divmod(2 * value, 10))
        total += value
    return total % 10 == 0
