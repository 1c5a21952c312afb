"""Telling whether a failure's cause has really changed.

A target is a note, a folder, a file outside the vault, or the adapters. Its fingerprint leaves out
dates, white space, and the lines of a shared file that concern other notes.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from akm.adapters.ledger import Ledger
from akm.changes.files import real
from akm.config import expand
from akm.drift.machine import Machine, statuses_for
from akm.errors import AkmError
from akm.learnback.failure_note import section_text
from akm.routing.examples import lessons_in
from akm.runtimes.parts import read_part
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.links import links_in
from akm.text.remark import without_remarks
from akm.text.terms import terms
from akm.vault.audience import Standing, covers
from akm.vault.edit import VaultEdit
from akm.vault.instances import is_assistant
from akm.vault.layers import MEMORY, SYSTEM, USERS
from akm.vault.lists import EXAMPLES
from akm.vault.memos import kind_of_list
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.pins import start_files
from akm.vault.standing import standing_of

ADAPTERS = "adapters"
ASSISTANT_FILES = "an assistant's own files"  # stands for files whose names are private

# Dates, links, the ids of items and white space.
_NOISE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:]{5,8}Z?)?|\[\[[^\[\]\n]{0,400}\]\]| \^[\w-]+$|\s", re.MULTILINE
)
# The lines of a header that do not change what its note says.
_BOOKKEEPING = re.compile(
    "date |trustLevel|akm(?:When|FailedOn|PassedBy|AddedSince|Topic)|aliases|---"
)
_TRUST_FROM_LOW_TO_HIGH = ("deprecated", "draft", "raw", "unverified", "reviewed", "canonical")
_TARGETS_IN_WORDS = {
    ADAPTERS: "akm's block in a runtime's entry file",
    f"{MEMORY}/": "your saved rules or their pins",
    f"{USERS}/": "your saved preferences",
}
_DIGEST_LENGTH = 12
_MARK_LENGTH = 3
_LINES_MARKED = 150
_LINES_QUOTED = 3
_QUOTE_LENGTH = 100


@dataclass(frozen=True)
class FailureScope:
    """What a failure is about: its own note and its targets, and the terms of its symptom."""

    paths: frozenset[str]
    terms: frozenset[str]
    standing: Standing


class _Fingerprint(NamedTuple):
    """A digest of a whole target, the trust of its note, and a short mark for each line."""

    whole: str
    trust: str = ""
    marks: str = ""

    @classmethod
    def read(cls, stored: str) -> "_Fingerprint":
        """Parses a fingerprint from its stored form, in which colons divide the fields."""
        return cls(*stored.split(":")[: len(cls._fields)])


def scope_of(edit: VaultEdit, failure: Note) -> FailureScope:
    """Reads what a failure is about from its note."""
    paths = {failure.path}
    for target in failure.get_list("akmTargets"):
        if _is_link(target):
            paths.update(edit.catalog.resolve(target[2:-2]))
    symptom_terms = terms(section_text(failure, "symptom"))
    return FailureScope(frozenset(paths), frozenset(symptom_terms), standing_of(failure))


def baselines_of(failure: Note) -> dict[str, str]:
    """Maps each target of an open failure to the fingerprint that it had when that was opened."""
    return dict(zip(failure.get_list("akmTargets"), failure.get_list("akmBaseline"), strict=False))


def in_words(targets: list[str]) -> str:
    """Names a failure's targets for a person."""
    names = []
    for target in targets:
        if target in _TARGETS_IN_WORDS:
            names.append(_TARGETS_IN_WORDS[target])
        elif target.endswith("/"):
            names.append(f"a note in {target}")
        else:
            names.append(target)
    return " or ".join(names)


def fingerprint(edit: VaultEdit, target: str, scope: FailureScope) -> str:
    """Makes the fingerprint of a target as it is now, in the form that a failure's header stores."""
    lines = _lines(edit, target, scope)
    whole = _digest("".join(_NOISE.sub("", line) for line in lines))[:_DIGEST_LENGTH]
    marks = ""
    if _is_in_vault(target):
        marks = "".join(_mark(line) for line in lines[:_LINES_MARKED])
    return ":".join(_Fingerprint(whole, _trust(edit, target), marks))


def what_changed(edit: VaultEdit, target: str, scope: FailureScope, baseline: str) -> str | None:
    """Says in a line how a target differs from its baseline. Returns None if it does not."""
    before = _Fingerprint.read(baseline)
    now = _Fingerprint.read(fingerprint(edit, target, scope))
    if _is_demoted(before.trust, now.trust):
        return f"{target} went from {before.trust} to {now.trust}"
    if now.whole == before.whole:
        return None
    if target == ADAPTERS:
        return "an adapter changed"
    quotes = []
    if may_quote(edit, target, scope):
        added = lines_added(edit, target, scope, baseline)
        quotes = [f'"{gist.shorten(line, _QUOTE_LENGTH)}"' for line in added]
    if quotes:
        return f"{target} now says {'; '.join(quotes)}"
    return f"{target} changed"


def may_quote(edit: VaultEdit, target: str, scope: FailureScope) -> bool:
    """Tells whether what was added to a target may stand in the failure's note.

    That holds for one document that all who hear the failure may read. What a list or a folder has
    gained since may be about anything.
    """
    note = _linked_note(edit, target)
    if note is None or kind_of_list(note):
        return False
    standing = standing_of(note)
    is_in_reach = project_key(standing.project) in ("", project_key(scope.standing.project))
    is_heard = covers(standing.audience, scope.standing.audience)
    return is_in_reach and is_heard and standing.origin != "outside"


def lines_added(edit: VaultEdit, target: str, scope: FailureScope, baseline: str) -> list[str]:
    """Lists the last few lines that a target in the vault has gained, as plain text."""
    if not _is_in_vault(target):
        return []
    known = set(re.findall("." * _MARK_LENGTH, _Fingerprint.read(baseline).marks))
    lines = _lines(edit, target, scope)[:_LINES_MARKED]
    added = [line for line in lines if _mark(line) not in known and not line.startswith("#")]
    return [gist.plain(mask(line)) for line in added[-_LINES_QUOTED:]]


def paths_of(edit: VaultEdit, target: str) -> list[str]:
    """Lists the notes that a target stands for. One that is gone, or not in the vault, has none."""
    if target == f"{MEMORY}/":
        return start_files(edit)
    if target.endswith("/"):
        return sorted(path for path in edit.catalog.listing.notes if path.startswith(target))
    try:
        return [edit.catalog.find(target).path]
    except AkmError:
        return []


def _lines(edit: VaultEdit, target: str, scope: FailureScope) -> list[str]:
    """Lists the lines of a target that bear on a failure."""
    if target == ADAPTERS:
        statuses = statuses_for(edit.vault, edit.changes, Ledger.load(edit.changes))
        return [f"{each.file} {each.loads} {each.block.body}" for each in statuses if each.block]
    if target == ASSISTANT_FILES:
        natives = Machine(edit.catalog, edit.changes).natives
        private = [native for native in natives if is_assistant(native.runtime.label.lower())]
        return [f"{native.file.path} {native.text}" for native in private]
    if not _is_in_vault(target):
        file = expand(target)
        if real(file).suffix not in (".md", ".mdc") or not file.is_file():
            return []
        return [read_part(edit.changes, file, "work", "global").written]
    lines: list[str] = []
    for path in paths_of(edit, target):
        lines += map(without_remarks, _lines_of_note(edit, edit.note(path), scope))
    return [line for line in lines if _NOISE.sub("", line)]


def _lines_of_note(edit: VaultEdit, note: Note, scope: FailureScope) -> Iterator[str]:
    """Yields what one note says. Of a file that many notes share, it yields only this failure's part."""
    if note.path == EXAMPLES:
        for lesson in lessons_in(note.text):
            if lesson.is_rule or len(scope.terms & set(terms(lesson.text))) > 1:
                yield lesson.text
    elif note.path.startswith((MEMORY, SYSTEM)):
        yield from _blocks_in_scope(edit, note, scope)
    else:
        header = note.text[: note.header.end].split("\n")
        yield from (line for line in header if not _BOOKKEEPING.match(line))
        yield from note.body.split("\n")


def _blocks_in_scope(edit: VaultEdit, note: Note, scope: FailureScope) -> Iterator[str]:
    """Yields the blocks of a shared file that lead to the failure's notes, or to no note at all."""
    for block in markdown.blocks(note.body):
        linked = [link.target for link in links_in(block.text) if link.wiki]
        led_to = {path for target in linked for path in edit.catalog.resolve(target)}
        if not led_to:
            yield block.text + "".join(linked)  # so that mending a dead link is a change
        elif led_to & (scope.paths - {note.path}):
            yield block.text


def _linked_note(edit: VaultEdit, target: str) -> Note | None:
    """Reads the note that a target links to. Returns None for any other target."""
    if not _is_link(target):
        return None
    return next(map(edit.note, paths_of(edit, target)), None)


def _trust(edit: VaultEdit, target: str) -> str:
    """Returns the trust level of the note that a target links to, or nothing."""
    note = _linked_note(edit, target)
    if note is None:
        return ""
    return re.sub(r"\W", "", note.get("trustLevel"))


def _is_demoted(before: str, now: str) -> bool:
    """Tells whether a trust level has gone down."""
    levels = _TRUST_FROM_LOW_TO_HIGH
    return before in levels and now in levels[: levels.index(before)]


def _is_link(target: str) -> bool:
    """Tells whether a failure's target is a wikilink rather than a path."""
    return target.startswith("[[")


def _is_in_vault(target: str) -> bool:
    """Tells whether a failure's target lies in the vault, and not elsewhere on the machine."""
    if target in (ADAPTERS, ASSISTANT_FILES):
        return False
    return not target.startswith("~") and not Path(target).is_absolute()


def _mark(line: str) -> str:
    """Hashes a line to a few characters, by which it is known again."""
    return _digest(_NOISE.sub("", line))[:_MARK_LENGTH]


def _digest(text: str) -> str:
    """Gives the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
