"""The choices that several kinds of proposal offer."""

from collections.abc import Callable

from akm.proposals import Archive, Choice, Dismiss, PutOff, Read, Supersede
from akm.text import gist
from akm.vault.cache.memos import Memo

LATER = Choice("l", "later", PutOff())
LEAVE = Choice("d", "leave it for good", Dismiss())


def archiving(address: str, label: str = "archive it", key: str = "x") -> Choice:
    """Offers to archive a note or an item."""
    return Choice(key, label, Archive(address))


def retiring(
    memo: Memo, is_dead: Callable[[str], object], label: str = "archive it", key: str = "x"
) -> Choice:
    """Offers to retire the sentences of a memo that are dead, and no others.

    Where akm cannot part them from the rest, the user is told to edit the note.
    """
    sentences = gist.sentences(memo.text)
    alive = [sentence for sentence in sentences if not is_dead(sentence)]
    is_line_by_hand = memo.line and not memo.item
    is_cut_short = memo.text.endswith("…")
    if not is_line_by_hand and not is_cut_short:
        if len(sentences) == 1 or not alive:
            return archiving(memo.address, label, key)
        if memo.item and alive != sentences and gist.plain(memo.text) == memo.text:
            rest = " ".join(alive)
            return Choice(key, f'{label}, but keep "{rest}"', Supersede(memo.address, rest))
    if memo.line:
        return Choice(key, f"edit line {memo.line} yourself", Read(memo.path))
    return Choice(key, "edit that part yourself", Read(memo.path))
