"""`akm brief`: what a session must know at its start, chosen to fit what a hook may print."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from akm.recall.sections import Line, Section, sections_for
from akm.state import last_audit
from akm.text.decoding import fold
from akm.vault.cache.memo_store import fresh_memos, take_in
from akm.vault.cache.memos import Memo, Memos
from akm.vault.layers import (
    CONSTRAINTS,
    DECISIONS,
    FAILURES,
    HANDOFFS,
    INBOX_DAYS,
    MEMORY,
    PROJECTS,
    USERS,
)
from akm.vault.listing import scan
from akm.vault.naming import project_key
from akm.vault.note import stem_of
from akm.vault.put_off import HANDOFF_DAYS, key_of, put_off
from akm.vault.vault import Vault
from akm.vault.waiting import waiting_notes

LIMIT = 8000
_FOR_THE_MAP = 450
FOR_EVERY_SESSION = (MEMORY, USERS, CONSTRAINTS, HANDOFFS, FAILURES)


@dataclass(frozen=True)
class Briefing:
    """`omitted` has the notes of which all, or the rest, did not fit."""

    vault: str
    project: str | None
    text: str
    omitted: list[str]


class Choice(NamedTuple):
    briefing: Briefing
    given: list[Memo]
    left_out: list[Memo]


def brief(
    vault: Vault, *, project: str | None = None, shared: bool = False, memos: Memos | None = None
) -> Choice:
    """The same vault gives the same bytes, so that prompt caches hold."""
    memos = memos or _fresh(vault, project_key(project or ""))
    sections = sections_for(memos, vault.settings, project_key(project or ""), shared=shared)
    text = f"akm vault: {vault.root}\n{_attention(vault, memos)}"
    text += f"Project: {project}\n" if project else ""
    kept = _fitting(sections, LIMIT - _FOR_THE_MAP - _size(text))
    given, left_out = list[Memo](), list[Memo]()
    for section in sections:
        lines = sorted(
            (line for line in section.lines if line in kept), key=lambda line: line.order
        )
        text += (
            f"\n## {section.title}\n" + "".join(f"- {line.text}\n" for line in lines)
            if lines
            else ""
        )
        given += [line.memo for line in lines]
        left_out += [line.memo for line in section.lines if line not in kept]
    begun = {memo.path for memo in given}
    paths = dict.fromkeys(memo.path for memo in left_out)
    omitted = [f"the rest of {path}" if path in begun else path for path in paths]
    return Choice(
        Briefing(str(vault.root), project, text + _map(sections, kept), omitted), given, left_out
    )


def _fresh(vault: Vault, project: str) -> Memos:
    """Only the folders that a brief is made of are looked at, and the bodies of pins."""
    memos = fresh_memos(vault, *FOR_EVERY_SESSION, *((PROJECTS, DECISIONS) if project else ()))
    pins = (pin for scope in {"", project} for pin in memos.of_kinds(["pin"], scope, LIMIT))
    stems = {pin.target.partition("#")[0] for pin in pins}
    if unknown := {stem for stem in stems if not memos.has_note(stem)}:
        take_in(vault, [path for path in scan(vault.root).notes if fold(stem_of(path)) in unknown])
    return memos


def _fitting(sections: list[Section], room: int) -> set[Line]:
    """In the order of the sections, except that each can count on its reserve."""
    kept: set[Line] = set()
    room -= sum(len(section.title) + 5 for section in sections if section.lines)
    for is_reserve in (True, False):
        for section in sections:
            left = min(room, section.reserve) if is_reserve else room
            for line in (line for line in section.lines if line not in kept):
                if (size := _size(line.text) + 3) <= left:
                    kept.add(line)
                    left, room = left - size, room - size
    return kept


def _size(text: str) -> int:
    """Codex counts bytes and cuts near 10,000, so a Hangul syllable weighs more than a letter."""
    return max(len(text), len(text.encode()) * 5 // 6 + 1) if not text.isascii() else len(text)


def _map(sections: list[Section], kept: set[Line]) -> str:
    counts = (
        (sum(line not in kept for line in s.lines), s.title.partition(",")[0]) for s in sections
    )
    left_out = "; ".join(f"{title.lower()}: {count}" for count, title in counts if count)
    return (
        "\n## The rest\n"
        + (f"Left out for size: {left_out}.\n" if left_out else "")
        + "Procedures, knowledge and sources are listed in 99-system/INDEX.md. Find any of this with "
        "`akm agent recall REQUEST` or `akm agent search WORDS`, and read it with `akm agent show NOTE`.\n"
    )


def _attention(vault: Vault, memos: Memos) -> str:
    audit = last_audit()
    drift = len(audit.get("errors", [])) if audit.get("vault") == str(vault.root) else 0
    counts = {
        "open failures: {} (`akm agent learn list`)": memos.open_failures(),
        "errors in the last audit: {} (tell the user: `akm status`)": drift,
        "waiting for the user: {} (mention it once: `akm review`)": _to_review(vault, memos),
    }
    parts = [wording.format(count) for wording, count in counts.items() if count]
    return f"Needs attention: {'; '.join(parts)}.\n" if parts else ""


def _to_review(vault: Vault, memos: Memos) -> int:
    """Only what is quick to count, and misleads a session or is overdue."""
    old = (date.today() - timedelta(HANDOFF_DAYS)).isoformat()
    keys = {key_of("inbox", note.path) for note, days in waiting_notes(vault) if days > INBOX_DAYS}
    keys |= {
        key_of("stale" if m.kind == "handoff" else "conflict", m.identity)
        for m in memos.doubtful(old)
    }
    return len(keys - put_off(vault)) if keys else 0
