"""Telling whether a failure's cause has really changed.

A target is a note, a folder, a file outside the vault, or the adapters. Its fingerprint leaves out
dates, white space, and the lines of a shared file that concern other notes.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from akm.adapters.ledger import Ledger
from akm.changes.files import real
from akm.config import expand
from akm.drift.machine import Machine, statuses_for
from akm.errors import AkmError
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
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.lists import EXAMPLES
from akm.vault.memos import kind_of_list
from akm.vault.naming import project_key
from akm.vault.pins import start_files
from akm.vault.standing import standing_of

ADAPTERS = "adapters"
ASSISTANT_FILES = "an assistant's own files"  # stands for files whose names are private

_NOISE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:]{5,8}Z?)?|\[\[[^\[\]\n]{0,400}\]\]| \^[\w-]+$|\s", re.MULTILINE
)
_TRUST = ("deprecated", "draft", "raw", "unverified", "reviewed", "canonical")
_MARKED_LINES = 150


@dataclass(frozen=True)
class Subject:
    """What a failure is about: its own note and its targets, and the terms of its symptom."""

    paths: frozenset[str]
    terms: frozenset[str]
    standing: Standing


def fingerprint(edit: VaultEdit, target: str, subject: Subject) -> str:
    """A digest of the whole, the note's trust, and a short mark for each line."""
    lines = _lines(edit, target, subject)
    whole = _digest("".join(_NOISE.sub("", line) for line in lines), 12)
    marks = "".join(_mark(line) for line in lines[:_MARKED_LINES]) if _is_in_vault(target) else ""
    return f"{whole}:{_trust(edit, target)}:{marks}"


def what_changed(edit: VaultEdit, target: str, subject: Subject, before: str) -> str | None:
    whole, trust = [*before.split(":"), ""][:2]
    now, trust_now, _ = fingerprint(edit, target, subject).split(":")
    if trust in _TRUST and trust_now in _TRUST[: _TRUST.index(trust)]:
        return f"{target} went from {trust} to {trust_now}"
    if now == whole:
        return None
    if not may_quote(edit, target, subject):
        return "an adapter changed" if target == ADAPTERS else f"{target} changed"
    quoted = "; ".join(
        f'"{gist.shorten(line, 100)}"' for line in lines_added(edit, target, subject, before)
    )
    return f"{target} now says {quoted}" if quoted else f"{target} changed"


def may_quote(edit: VaultEdit, target: str, subject: Subject) -> bool:
    """Whether what was added to a target may stand in the failure's note.

    That holds for one document that all who hear the failure may read. What a list or a folder has
    gained since may be about anything.
    """
    paths = _paths(edit, target) if target.startswith("[[") else []
    if not paths or kind_of_list(note := edit.note(paths[0])):
        return False
    standing = standing_of(note)
    is_in_reach = project_key(standing.project) in ("", project_key(subject.standing.project))
    is_heard = covers(standing.audience, subject.standing.audience)
    return is_in_reach and is_heard and standing.origin != "outside"


def lines_added(edit: VaultEdit, target: str, subject: Subject, before: str) -> list[str]:
    """The last few, in plain words. Nothing outside the vault is quoted."""
    marks = [*before.split(":"), "", ""][2]
    known = {marks[i : i + 3] for i in range(0, len(marks), 3)}
    lines = _lines(edit, target, subject)[:_MARKED_LINES] if _is_in_vault(target) else []
    return [
        gist.plain(mask(line))
        for line in lines
        if _mark(line) not in known and not line.startswith("#")
    ][-3:]


def _lines(edit: VaultEdit, target: str, subject: Subject) -> list[str]:
    if target == ADAPTERS:
        statuses = statuses_for(edit.vault, edit.changes, Ledger.load(edit.changes))
        return [f"{s.file} {s.loads} {s.block.body}" for s in statuses if s.block]
    if target == ASSISTANT_FILES:
        natives = Machine(edit.catalog, edit.changes).natives
        return [f"{n.file.path} {n.text}" for n in natives if is_assistant(n.runtime.label.lower())]
    if not _is_in_vault(target):
        path = expand(target)
        is_document = real(path).suffix in (".md", ".mdc") and path.is_file()
        return [read_part(edit.changes, path, "work", "global").written] if is_document else []
    lines = (
        without_remarks(line)
        for path in _paths(edit, target)
        for line in _own_lines(edit, path, subject)
    )
    return [line for line in lines if _NOISE.sub("", line)]


def _own_lines(edit: VaultEdit, path: str, subject: Subject) -> Iterator[str]:
    note = edit.note(path)
    if path == EXAMPLES:
        lessons = lessons_in(note.text)
        yield from (
            each.text
            for each in lessons
            if each.is_rule or len(subject.terms & set(terms(each.text))) > 1
        )
    elif path.startswith((MEMORY, SYSTEM)):
        for block in markdown.blocks(note.body):
            links = [link for link in links_in(block.text) if link.wiki]
            led = {found for link in links for found in edit.catalog.resolve(link.target)}
            if not led or led & subject.paths - {path}:
                yield block.text + "".join(link.target for link in links if not led)
    else:
        header = note.text[: note.header.end].split("\n")
        yield from (
            line
            for line in header
            if not re.match(
                "date |trustLevel|akm(?:When|FailedOn|PassedBy|AddedSince|Topic)|aliases|---", line
            )
        )
        yield from note.body.split("\n")


def _paths(edit: VaultEdit, target: str) -> list[str]:
    if target == f"{MEMORY}/":
        return start_files(edit)
    if target.endswith("/"):
        return sorted(path for path in edit.catalog.listing.notes if path.startswith(target))
    try:
        return [edit.catalog.find(target).path]
    except AkmError:
        return []


def _trust(edit: VaultEdit, target: str) -> str:
    paths = _paths(edit, target) if target.startswith("[[") else []
    return re.sub(r"\W", "", edit.note(paths[0]).get("trustLevel")) if paths else ""


def _is_in_vault(target: str) -> bool:
    if target in (ADAPTERS, ASSISTANT_FILES):
        return False
    return not target.startswith("~") and not Path(target).is_absolute()


def _mark(line: str) -> str:
    return _digest(_NOISE.sub("", line), 3)


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
