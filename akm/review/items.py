"""One thing that needs a person, and what can be done about it."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from akm.adapters.skills import follow_moves, is_synced
from akm.routing.archive import find_movable, retire
from akm.text.similarity import body_key
from akm.vault.cache.memos import Memo
from akm.vault.edit import VaultEdit
from akm.vault.put_off import key_of

# In the order of their worth: what misleads a session comes before what only takes room.
Kind = Literal[
    "conflict", "correction", "stale", "inbox", "pin", "unverified", "uncompiled", "unused"
]


class Action(NamedTuple):
    """`plan` does what `command` does. One that has none takes a model or an editor."""

    key: str
    label: str
    command: str
    plan: Callable[[VaultEdit], object] | None = None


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

    @property
    def key(self) -> str:
        return key_of(self.kind, self.subject)

    @property
    def id(self) -> str:
        return body_key(self.key)[:8]


def command(*words: str) -> str:
    return shlex.join(["akm", *words])


def folder_of(path: str) -> str:
    return f"in {path.rpartition('/')[0]}/"


def archiving(address: str, label: str = "archive it", key: str = "x") -> Action:
    def plan(edit: VaultEdit) -> None:
        has_skill = is_synced(edit.vault, address)
        retire(edit, find_movable(edit, address))
        if has_skill:
            follow_moves(edit)

    return Action(key, label, command("archive", address), plan)


def retiring(memo: Memo, label: str = "archive it", key: str = "x") -> Action:
    """A line that was written by hand has no id, and its whole note must not go with it."""
    if memo.line and not memo.item:
        return Action(key, f"edit line {memo.line} yourself", command("show", memo.path))
    return archiving(memo.address, label, key)
