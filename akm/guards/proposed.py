"""Guards as notes propose them: lines of `akmGuards`, such as `block command git push *--force*`.

An item's guard starts with the item's id, as in `^dd407b remind path .env`.
"""

import re

from akm.store.records import Guard
from akm.text.similarity import body_key
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import is_live
from akm.vault.memos import memos_in
from akm.vault.note import Note

FIELD = "akmGuards"
_LINE = re.compile(r"(?:\^([\w-]+) )?(remind|block) (command|path) (\S.*)")


def guard_line(address: Address, effect: str, kind: str, pattern: str) -> str:
    return " ".join(filter(None, [address.anchor, effect, kind, pattern]))


def guards_of(note: Note) -> list[Guard]:
    """A guard's id covers all that decides what it does and says, but not where its note is."""
    lines = [found for line in note.get_list(FIELD) if (found := _LINE.fullmatch(line))]
    memos = [memo for memo, _ in memos_in(note.masked)] if lines else []
    memos = [memo for memo in memos if "outside" not in (memo.kind, memo.origin)]
    guards: list[Guard] = []
    for item, effect, kind, pattern in (line.groups() for line in lines):
        own = [memo for memo in memos if memo.item == item or not item]
        if own:
            text = (
                own[0].text
                if item or not own[0].line
                else " ".join(memo.text for memo in own)[:1000]
            )
            guard = {
                "effect": effect,
                "kind": kind,
                "pattern": pattern,
                "project": own[0].project,
                "text": text,
            }
            guards.append(
                {
                    "id": body_key(repr(guard)),
                    "note": str(Address.of_item(note.path, item)),
                    "audience": own[0].audience,
                    "effect": effect,
                    "kind": kind,
                    "pattern": pattern,
                    "project": own[0].project,
                    "text": text,
                }
            )
    return guards


def proposed_guards(catalog: Catalog) -> list[Guard]:
    paths = (
        note.path for note in catalog.notes(guarded="yes", deprecated=False) if is_live(note.path)
    )
    return [guard for path in paths for guard in guards_of(catalog.vault.read_listed(path))]
