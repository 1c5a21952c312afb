"""What a model may say of a note, and the checks that such a row must pass."""

from typing import Literal

import msgspec

from akm.routing.header import incoming_note
from akm.tasks.task import SubjectId
from akm.text import gist
from akm.text.days import is_a_day
from akm.text.one_line import one_line
from akm.vault.audience import NOBODY, in_both
from akm.vault.cache.memos import Memo
from akm.vault.judgements import Relation, digest_of_memo
from akm.vault.note import Note

_NAME_LENGTH = 7
_SHOWN_OF_THE_INBOX = 1000  # characters of each note

NoteType = Literal[
    "preference",
    "rule",
    "fact",
    "life",
    "decision",
    "procedure",
    "knowledge",
    "handoff",
    "source",
    "unsure",
]


class NoteRow(msgspec.Struct):
    """What a model found of one note. `akm/tasks/prompts/notes.md` explains the fields."""

    id: SubjectId
    replaces: str = ""
    replaced_by: str = ""
    disagrees: str = ""
    same: str = ""
    sure: bool = False
    until: str = ""
    type: NoteType = "unsure"
    title: str = ""
    cue: str = ""
    requests: list[str] = []
    topic: str = ""

    @property
    def relations(self) -> list[tuple[Relation, str]]:
        """Each way in which the note stands to another, with that other's name."""
        named: list[tuple[Relation, str]] = [
            ("replaces", self.replaces),
            ("replaced by", self.replaced_by),
            ("disagrees with", self.disagrees),
            ("same as", self.same),
        ]
        return [(relation, name) for relation, name in named if name]


def name_of(memo: Memo) -> str:
    """Gives the name by which a model refers to a memo. That of an edited text fits no more."""
    return digest_of_memo(memo)[:_NAME_LENGTH]


def words_in_the_inbox(note: Note) -> str:
    """Gives what a model is shown of a note in the inbox."""
    return gist.shorten(one_line(incoming_note(note.text).body), _SHOWN_OF_THE_INBOX)


def are_comparable(one: Memo, other: Memo) -> bool:
    """Tells whether two memos have the same project, and some session hears both.

    A project's own rule may differ from the general one, so those two are never compared.
    """
    if one.project != other.project:
        return False
    return one.audience == other.audience or in_both(one.audience, other.audience) != NOBODY


def fault_in(asked: list[Memo | None], by_name: dict[str, Memo], row: NoteRow) -> str | None:
    """Says why a row cannot be true of its note, or gives None if it may be."""
    memo = asked[row.id]
    if memo is None:  # it is gone, so the row has no effect
        return None
    for _, name in row.relations:
        if name not in by_name:
            return "it names a note that was not shown"
        if by_name[name] == memo:
            return "it compares a note with itself"
    if row.until and not is_a_day(row.until):
        return "its date is no day"
    return None
