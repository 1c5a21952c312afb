"""Which of two notes or items was saved later."""

import re
from collections.abc import Iterable

from akm.vault.cache.memos import Memo
from akm.vault.layers import INBOX
from akm.vault.lists import LOG
from akm.vault.note import stem_of
from akm.vault.vault import Vault

_LOGGED = re.compile(r"\| ([^|\n]*) \| \[\[([^\]#|]+)(?:#\^([\w-]+))?")
SAID_AGAIN = "Said again"  # in the log, where it makes an item the newest


def oldest_first(vault: Vault, memos: Iterable[Memo]) -> list[Memo]:
    """Sorts memos by their dates. The log gives the order of those of one day."""
    log = _LOGGED.findall(vault.read(LOG).text)
    logged: dict[tuple[str, str], int] = {}
    for position, (change, target, item) in enumerate(log, 1):
        name = (target.rpartition("/")[2], item)
        if name not in logged or change == SAID_AGAIN:
            logged[name] = position

    def order(memo: Memo) -> tuple[str, int, str, int]:
        position = logged.get((stem_of(memo.path), memo.item or ""), 0)
        if not position and memo.path.startswith(INBOX):  # it was dropped in by hand
            position = len(log) + 1
        return memo.date, position, memo.path, memo.line

    return sorted(memos, key=order)


def decisions_newest_first(vault: Vault, memos: list[Memo]) -> list[Memo]:
    """Puts the decisions among these memos in order, newest first. The other memos keep their places.

    The log is read only if two decisions are of one day.
    """
    decisions = [memo for memo in memos if memo.kind == "decision"]
    if len({memo.date for memo in decisions}) == len(decisions):
        decisions.sort(key=lambda memo: memo.date)
    else:
        decisions = oldest_first(vault, decisions)
    return [decisions.pop() if memo.kind == "decision" else memo for memo in memos]
