"""Whether a statement holds only until a day that has passed."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from akm.text.decoding import fold

_DEADLINE = re.compile(
    r"\b(?:until|till|deadline|due|expires?|ends?|no later than)\b"
    r"|\b(?:by|before|through) (?:\w+ ){0,4}\d|까지|마감|기한|전에|만료"
)
_PAST = re.compile(
    r"\b(?:was|were|had|finished|completed|shipped|done|moved|written|created|met)\b|[했였었됐]|이던|완료[됨함]?\.?$"
)
_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"


def passed_deadline(statement: str, written: date | None = None) -> date | None:
    """Gives the last day for which a statement holds if that day has passed, or else None.

    A day with no year is the first such day since the statement was `written`, if that is known.
    """
    text = re.sub(r"\(\d{4}-\d\d-\d\d\)", "", fold(statement))  # which only stamps it
    if not _DEADLINE.search(text) or _PAST.search(text):
        return None
    near_years = (text[max(0, y.start() - 40) : y.end() + 30] for y in re.finditer(r"20\d\d", text))
    days = list(_dates(text)) if _DEADLINE.search(" ".join(near_years)) else []
    days = days or (list(_yearless(text, written)) if written else [])
    return max(days) if days and max(days) < date.today() else None


def _yearless(text: str, written: date) -> Iterator[date]:
    """Yields each deadline that names no year, as the first such day on or after `written`."""
    if re.search(r"\b(?:every|each|annual\w*|yearly)\b|매[년해]|20\d\d", text):
        return
    until, day = (
        r"\b(?:until|till|by|before|due|deadline|ends|expires)(?: is| on|:)? (?:the )?",
        r"(\d\d?)(?:st|nd|rd|th)?\b",
    )
    found = [(_MONTHS.index(m) + 1, d) for m, d in re.findall(f"{until}{_MONTH} {day}", text)]
    found += [
        (_MONTHS.index(m) + 1, d) for d, m in re.findall(f"{until}{day} (?:of )?{_MONTH}", text)
    ]
    found += re.findall(r"(\d\d?)월 ?(\d\d?)일\S{0,4} ?(?:까지|전에|마감)", text)
    found += re.findall(r"(?:마감|기한)\S{0,2} (\d\d?)월 ?(\d\d?)일", text)
    slashed = re.findall(rf"{until}(\d\d?)/(\d\d?)\b", text) + re.findall(
        r"(\d\d?)/(\d\d?) ?까지", text
    )
    found += [
        (m, d) for m, d in (sorted(map(int, pair)) for pair in slashed) if d > 12
    ]  # 3/4 is two days
    for month, number in found:
        with suppress(ValueError):
            deadline = date(written.year, int(month), int(number))
            yield deadline.replace(year=written.year + (deadline < written))


def _dates(text: str) -> Iterator[date]:
    """Yields each date that names its year. A month or a quarter stands for its last day."""
    found = [
        (y, m, d)
        for y, m, d in re.findall(r"(20\d\d) ?[-./년] ?(\d\d?)(?: ?[-./월] ?(\d\d?))?", text)
    ]
    found += [
        (y, _MONTHS.index(m) + 1, d)
        for m, d, y in re.findall(rf"{_MONTH} (?:(\d\d?)\w{{0,2}},? )?(20\d\d)", text)
        if d or not re.search(rf"\d {m}", text)
    ]
    found += [
        (y, _MONTHS.index(m) + 1, d)
        for d, m, y in re.findall(rf"(\d\d?)\w{{0,2}} {_MONTH},? (20\d\d)", text)
    ]
    found += [(y, 3 * int(q), "") for q, y in re.findall(r"q([1-4]) (20\d\d)", text)]
    for year, month, day in found:
        with suppress(ValueError):
            yield date(
                int(year), int(month), int(day or calendar.monthrange(int(year), int(month))[1])
            )
