"""The choices that several kinds of proposal offer."""

from akm.proposals import Archive, Choice, Dismiss, PutOff, Read
from akm.text import gist
from akm.vault.cache.memos import Memo

LATER = Choice("l", "later", PutOff())
LEAVE = Choice("d", "leave it for good", Dismiss())


def archiving(address: str, label: str = "archive it", key: str = "x") -> Choice:
    """Offers to archive a note or an item."""
    return Choice(key, label, Archive(address))


def retiring(
    memo: Memo, label: str = "archive it", key: str = "x", *, is_whole: bool = False
) -> Choice:
    """Offers to archive a memo. `is_whole` says that all of it is in question, and not one sentence.

    Where archiving would take more than that away, the user is told to edit the note.
    """
    is_line_by_hand = memo.line and not memo.item
    is_cut_short = memo.text.endswith("…")
    goes_whole = is_whole or len(gist.sentences(memo.text)) == 1
    if goes_whole and not is_line_by_hand and not is_cut_short:
        return archiving(memo.address, label, key)
    if memo.line:
        return Choice(key, f"edit line {memo.line} yourself", Read(memo.path))
    return Choice(key, "edit that part yourself", Read(memo.path))
