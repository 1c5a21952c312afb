"""`akm brief`: what a session must know at its start, chosen to fit what a hook may print."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from akm.recall.sections import AGENTS_MARK, Line, Section, sections_for
from akm.state import last_audit
from akm.text.decoding import fold
from akm.vault.audience import THE_USER, Listener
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
from akm.vault.note import stem_of
from akm.vault.put_off import HANDOFF_DAYS, key_of, put_off
from akm.vault.vault import Vault
from akm.vault.waiting import REPLACES, waiting_notes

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
    vault: Vault, listener: Listener, *, memos: Memos | None = None, options: str = ""
) -> Choice:
    """Chooses what this listener's session starts with.

    The same vault gives the same bytes, so that prompt caches hold. `options` are those that the
    session must add to akm's commands.
    """
    vault = vault.heard_by(listener)
    memos = memos.heard_by(listener) if memos else _fresh(vault)
    sections = sections_for(memos, vault.settings)
    text = f"akm vault: {vault.root}\n"
    if not listener.in_group:
        text += _attention(vault, memos)
    if listener.projects:
        text += f"Project: {', within '.join(listener.projects)}\n"
    text += _legend(sections)
    kept = _fitting(sections, LIMIT - _FOR_THE_MAP - _size(text) - 3 * len(options))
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
    text += _map(sections, kept, listener, options)
    return Choice(Briefing(str(vault.root), listener.project, text, omitted), given, left_out)


def _legend(sections: list[Section]) -> str:
    """Says how to weigh lines that differ. akm does not guess which those are."""
    lines = [line for section in sections for line in section.lines]
    sentences = []
    if len(lines) > 1:
        sentences.append("Each list runs from old to new.")
    if any(line.memo.origin == "agent" for line in lines):
        sentences.append(f"{AGENTS_MARK} marks an agent's note, which never overrules the user.")
    return " ".join(sentences) + "\n" if sentences else ""


def _fresh(vault: Vault) -> Memos:
    """Only the folders that a brief is made of are looked at, and the bodies of pins."""
    projects = vault.listener.project_keys
    memos = fresh_memos(vault, *FOR_EVERY_SESSION, *((PROJECTS, DECISIONS) if projects else ()))
    pins = (pin for scope in ("", *projects) for pin in memos.of_kinds(["pin"], scope, LIMIT))
    stems = {pin.target.partition("#")[0] for pin in pins}
    unknown = {stem for stem in stems if not memos.has_note(stem)}
    everything = memos.heard_by(THE_USER)
    # A body may have been kept to an instance by hand since, and then its pin must stay out.
    bodies = {memo.path for stem in stems - unknown for memo in everything.called(stem)}
    if unknown:
        bodies |= {path for path in scan(vault.root).notes if fold(stem_of(path)) in unknown}
    take_in(vault, sorted(path for path in bodies if not path.startswith(FOR_EVERY_SESSION)))
    return memos.heard_by(vault.listener)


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


def _map(sections: list[Section], kept: set[Line], listener: Listener, options: str) -> str:
    counts = (
        (sum(line not in kept for line in s.lines), s.title.partition(",")[0]) for s in sections
    )
    left_out = "; ".join(f"{title.lower()}: {count}" for count, title in counts if count)
    text = "\n## The rest\n"
    if left_out:
        text += f"Left out for size: {left_out}.\n"
    if listener.in_group:
        options += " --shared"
        text += "Others can read this chat, so open none of the vault's files. Find more with "
    else:
        text += "Procedures, knowledge and sources are listed in 99-system/INDEX.md. "
        text += "Find any of this with "
    return (
        f"{text}`akm agent recall{options} REQUEST` or `akm agent search{options} WORDS`, "
        f"and read it with `akm agent show{options} NOTE`.\n"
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
    keys = set()
    for note, days in waiting_notes(vault):
        if note.get(REPLACES):
            keys.add(key_of("proposal", note.path))
        elif days > INBOX_DAYS:
            keys.add(key_of("inbox", note.path))
    keys |= {key_of("stale", memo.identity) for memo in memos.open_handoffs(before=old)}
    return len(keys - put_off(vault)) if keys else 0
