"""`akm brief`: what a session must know at its start, chosen to fit what a hook may print."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from akm.recall.sections import AGENTS_MARK, BriefLine, Section, sections_for
from akm.store.lookups import last_audit_errors
from akm.text.decoding import fold
from akm.vault.audience import THE_USER, Listener
from akm.vault.cache.memo_store import fresh_memos, take_in
from akm.vault.cache.memos import Memo, Memos
from akm.vault.chronology import oldest_first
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
from akm.vault.set_aside import key_of, keys_set_aside
from akm.vault.vault import Vault
from akm.vault.waiting import HANDOFF_DAYS, REPLACES, waiting_failures, waiting_notes

LIMIT = 8000
_FOR_THE_CLOSING = 450  # characters that are kept free for the last section
_COMMANDS_IN_THE_CLOSING = 3
_AROUND_A_TITLE = len("\n## \n")
_AROUND_A_LINE = len("- \n")
_CHARACTERS_TO_A_BYTE = 5 / 6  # Codex counts bytes, and cuts near 10,000
FOR_EVERY_SESSION = (MEMORY, USERS, CONSTRAINTS, HANDOFFS, FAILURES)


@dataclass(frozen=True)
class Briefing:
    """A brief as it is printed. `omitted` has the notes of which all, or the rest, did not fit."""

    vault: str
    project: str | None
    text: str
    omitted: list[str]


class Choice(NamedTuple):
    """A brief, with the memos that are in it and those that did not fit."""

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
    if memos is None:
        memos = _fresh(vault)
    memos = memos.heard_by(listener)
    sections = sections_for(memos, vault.settings)
    text = _opening(vault, memos) + _legend(sections)
    for_the_closing = _FOR_THE_CLOSING + _COMMANDS_IN_THE_CLOSING * len(options)
    kept = _fitting(sections, LIMIT - _size(text) - for_the_closing)

    given: list[Memo] = []
    left_out: list[Memo] = []
    for section in sections:
        lines = _old_to_new(vault, [line for line in section.lines if line in kept])
        if lines:
            text += f"\n## {section.title}\n" + "".join(f"- {line.text}\n" for line in lines)
        given += [line.memo for line in lines]
        left_out += [line.memo for line in section.lines if line not in kept]
    text += _closing(sections, kept, listener, options)
    briefing = Briefing(str(vault.root), listener.project, text, _omitted(given, left_out))
    return Choice(briefing, given, left_out)


def _old_to_new(vault: Vault, lines: list[BriefLine]) -> list[BriefLine]:
    """Sorts lines as they were saved. The log is read only for decisions of one day, which are files."""
    days = [line.memo.date for line in lines if line.memo.kind == "decision"]
    if len(set(days)) == len(days):
        return sorted(lines, key=lambda line: line.order)
    by_memo = {line.memo: line for line in lines}
    return [by_memo[memo] for memo in oldest_first(vault, by_memo)]


def _opening(vault: Vault, memos: Memos) -> str:
    """Names the vault, what needs attention, and the session's projects."""
    text = f"akm vault: {vault.root}\n"
    if not vault.listener.in_group:
        text += _attention(vault, memos)
    if vault.listener.projects:
        text += f"Project: {', within '.join(vault.listener.projects)}\n"
    return text


def _omitted(given: list[Memo], left_out: list[Memo]) -> list[str]:
    """Names each note of which something did not fit."""
    begun = {memo.path for memo in given}
    omitted = []
    for path in dict.fromkeys(memo.path for memo in left_out):
        if path in begun:
            omitted.append(f"the rest of {path}")
        else:
            omitted.append(path)
    return omitted


def _legend(sections: list[Section]) -> str:
    """Says how to weigh lines that differ. akm does not guess which those are."""
    lines = [line for section in sections for line in section.lines]
    sentences = []
    if len(lines) > 1:
        sentences.append("Each list runs from old to new.")
    if any(line.memo.origin == "agent" for line in lines):
        sentences.append(f"{AGENTS_MARK} marks an agent's note, which never overrules the user.")
    if not sentences:
        return ""
    return " ".join(sentences) + "\n"


def _fresh(vault: Vault) -> Memos:
    """Brings up to date the memos of the folders that a brief is made of, and the bodies of pins."""
    projects = vault.listener.project_keys
    folders = list(FOR_EVERY_SESSION)
    if projects:
        folders += [PROJECTS, DECISIONS]
    memos = fresh_memos(vault, *folders)
    pins = (pin for scope in ("", *projects) for pin in memos.of_kinds(["pin"], scope, LIMIT))
    stems = {pin.target.partition("#")[0] for pin in pins}
    unknown = {stem for stem in stems if not memos.has_note(stem)}
    everything = memos.heard_by(THE_USER)
    # A body may have been kept to an instance by hand since, and then its pin must stay out.
    bodies = {memo.path for stem in stems - unknown for memo in everything.called(stem)}
    if unknown:
        bodies |= {path for path in scan(vault.root).notes if fold(stem_of(path)) in unknown}
    take_in(vault, sorted(path for path in bodies if not path.startswith(FOR_EVERY_SESSION)))
    return memos


def _fitting(sections: list[Section], room: int) -> set[BriefLine]:
    """Picks the lines that fit: first each section's reserve, and then the rest in their order."""
    kept: set[BriefLine] = set()
    room -= sum(len(section.title) + _AROUND_A_TITLE for section in sections if section.lines)
    for section in sections:
        room -= _keep(section.lines, kept, min(room, section.reserve))
    for section in sections:
        room -= _keep(section.lines, kept, room)
    return kept


def _keep(lines: list[BriefLine], kept: set[BriefLine], room: int) -> int:
    """Adds to `kept` each line that still fits into `room`, and returns the room that they took."""
    used = 0
    for line in lines:
        size = _size(line.text) + _AROUND_A_LINE
        if line not in kept and used + size <= room:
            kept.add(line)
            used += size
    return used


def _size(text: str) -> int:
    """Measures a text against the limit. A Hangul syllable has more bytes than a letter, and weighs more."""
    if text.isascii():
        return len(text)
    return max(len(text), int(len(text.encode()) * _CHARACTERS_TO_A_BYTE) + 1)


def _closing(
    sections: list[Section], kept: set[BriefLine], listener: Listener, options: str
) -> str:
    """Says how much was left out, and how the session finds more."""
    counts = []
    for section in sections:
        left_out = [line for line in section.lines if line not in kept]
        if left_out:
            counts.append(f"{section.title.partition(',')[0].lower()}: {len(left_out)}")
    text = "\n## The rest\n"
    if counts:
        text += f"Left out for size: {'; '.join(counts)}.\n"
    if listener.in_group:
        options += " --shared"
        text += "Others can read this chat, so open none of the vault's files. Find more with "
    else:
        text += "Procedures and knowledge of no one project are listed in 99-system/INDEX.md. "
        text += "Find any of this with "
    return (
        f"{text}`akm agent recall{options} REQUEST` or `akm agent search{options} WORDS`, "
        f"and read it with `akm agent show{options} NOTE`.\n"
    )


def _attention(vault: Vault, memos: Memos) -> str:
    """Gives the line that counts open failures, audit errors and waiting reviews, if any."""
    drift = len(last_audit_errors(vault.root))
    failures = waiting_failures(vault, memos.open_failures())
    counts = {
        "open failures: {} (`akm agent learn list`)": len(failures),
        "errors in the last audit: {} (tell the user: `akm status`)": drift,
        "waiting for the user: {} (mention it once: `akm review`)": _to_review(vault, memos),
    }
    parts = [wording.format(count) for wording, count in counts.items() if count]
    return f"Needs attention: {'; '.join(parts)}.\n" if parts else ""


def _to_review(vault: Vault, memos: Memos) -> int:
    """Counts the proposals that mislead a session or are overdue, as far as that is quick to do."""
    old = (date.today() - timedelta(HANDOFF_DAYS)).isoformat()
    keys = set()
    for note, days in waiting_notes(vault):
        if note.get(REPLACES):
            keys.add(key_of("proposal", note.path))
        elif days > INBOX_DAYS:
            keys.add(key_of("inbox", note.path))
    keys |= {key_of("stale", memo.identity) for memo in memos.open_handoffs(before=old)}
    if not keys:
        return 0
    return len(keys - keys_set_aside(vault))
