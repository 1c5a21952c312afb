"""One thing that needs a person, and what can be done about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from akm.adapters.skills import follow_moves, is_synced
from akm.display import command
from akm.routing.archive import find_movable, retire
from akm.routing.supersede import supersede_with
from akm.text import gist
from akm.text.similarity import body_key
from akm.vault.cache.memos import Memo
from akm.vault.edit import VaultEdit
from akm.vault.set_aside import key_of

# In the order of their worth: what misleads a session comes before what only takes room.
Kind = Literal[
    "proposal",
    "conflict",
    "correction",
    "stale",
    "inbox",
    "outside",
    "kept",
    "pin",
    "unverified",
    "uncompiled",
    "unused",
]


class Action(NamedTuple):
    """`plan` does what `command` does. One that has none takes a model or an editor."""

    key: str
    label: str
    command: str
    plan: Callable[[VaultEdit], object] | None = None
    afterwards: Callable[[], object] | None = None  # what must be in no journal, and so has no undo


@dataclass(frozen=True)
class Item:
    """The first of its `actions` is the suggested one."""

    kind: Kind
    subject: str  # by which it is known again: an address, or the id of a correction
    path: str | None
    item: str | None
    text: str
    why: str
    actions: list[Action]
    groups: list[str] = field(default_factory=list)
    is_urgent: bool = False  # worth a line in `status`
    suggests_keeping: bool = False
    evidence: list[str] = field(default_factory=list)  # what it rests on, beside its own text

    @property
    def key(self) -> str:
        return key_of(self.kind, self.subject)

    @property
    def id(self) -> str:
        return body_key(self.key)[:8]


def folder_of(path: str) -> str:
    return f"in {path.rpartition('/')[0]}/"


def archiving(address: str, label: str = "archive it", key: str = "x") -> Action:
    def plan(edit: VaultEdit) -> None:
        has_skill = is_synced(edit.vault, address)
        retire(edit, find_movable(edit, address))
        if has_skill:
            follow_moves(edit)

    return Action(key, label, command("archive", address), plan)


def retiring(
    memo: Memo, is_dead: Callable[[str], object], label: str = "archive it", key: str = "x"
) -> Action:
    """Only the sentences that are dead may go. Where akm cannot part them from the rest, the user does."""
    sentences = gist.sentences(memo.text)
    rest = [each for each in sentences if not is_dead(each)]
    is_whole = not memo.text.endswith("…") and (
        memo.item or not memo.line
    )  # a line by hand has no id
    if is_whole and (len(sentences) == 1 or not rest):
        return archiving(memo.address, label, key)
    if is_whole and memo.item and rest != sentences and gist.plain(memo.text) == memo.text:
        text = " ".join(rest)
        words = command("route", "--supersedes", memo.address, text)
        return Action(
            key,
            f'{label}, but keep "{text}"',
            words,
            partial(supersede_with, reference=memo.address, text=text),
        )
    return Action(
        key,
        f"edit {f'line {memo.line}' if memo.line else 'that part'} yourself",
        command("show", memo.path),
    )
