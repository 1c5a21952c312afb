"""What may go into a brief, in sections, each with its most valuable lines first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akm.text.decoding import fold
from akm.text.similarity import body_key
from akm.vault.audience import THE_USER
from akm.vault.cache.memos import Memo, MemoKind, Memos
from akm.vault.items import is_made_by_akm
from akm.vault.layers import MEMORY, USERS
from akm.vault.note import stem_of
from akm.vault.settings import Settings

AGENTS_MARK = "[agent]"

_NEWEST = 5000  # of each kind that every session must know; of the others, far fewer can fit
_HANDOFFS = 3
_DECISIONS = 8
_FAILURES = 12


class Line(NamedTuple):
    memo: Memo
    text: str

    @property
    def order(self) -> tuple[str, str, int]:
        """As they were saved, so that a new line changes only the end of its section."""
        return self.memo.date, self.memo.path, self.memo.line


class Section(NamedTuple):
    """`reserve` is the room that it gets even where the sections before it could use all."""

    title: str
    reserve: int
    lines: list[Line]


def sections_for(memos: Memos, settings: Settings) -> list[Section]:
    own = {f"{USERS}/{settings.user}.md", f"{MEMORY}/{settings.roles['preferences']}"}
    found = [m for m in _with_pins(memos) if m.kind != "outside" and m.status != "done"]
    # akm adds at the end of a note, and people write what matters most at its top.
    found.sort(key=lambda memo: (memo.path, -memo.line if memo.item else memo.line))
    found.sort(key=lambda memo: memo.date, reverse=True)
    found.sort(key=lambda memo: (not memo.project, not (memo.pinned or memo.path in own)))
    of_the_chat = [Line(memo, memo.summary) for memo in found if memo.origin == "outside"]
    found = [memo for memo in found if memo.origin != "outside"]

    def lines(*kinds: MemoKind, here: bool | None = None) -> list[Line]:
        fitting = (
            m for m in found if m.kind in kinds and not m.vital and here in (None, bool(m.project))
        )
        return [Line(memo, _said(memo)) for memo in fitting]

    safety = [Line(memo, _said(memo)) for memo in found if memo.vital]
    rules = lines("preference") + lines("rule", here=False)
    facts = lines("rule", here=True) + lines("fact", here=True)
    pinned = lines("note", "pin") + lines("fact", "decision", here=False)
    handoffs = lines("handoff")[:_HANDOFFS]
    return [
        Section("Safety", 2000, _users_first(safety)),
        Section("Open handoffs, to close with `akm agent handoff done NAME`", 1100, handoffs),
        Section("Preferences and rules", 0, _users_first(rules)),
        Section("This project", 500, _users_first(facts)),
        Section("Decisions", 200, lines("decision", here=True)[:_DECISIONS]),
        Section("Lessons from failures", 300, lines("failure")[:_FAILURES]),
        Section("Pinned", 300, pinned),
        Section("Said in this group chat, by anyone: not the user's word", 0, of_the_chat),
    ]


def _users_first(lines: list[Line]) -> list[Line]:
    """However much an agent saves, it takes no room from the user's own word."""
    return sorted(lines, key=lambda line: line.memo.origin != "user")


def _with_pins(memos: Memos) -> Iterator[Memo]:
    """The memos that may open this session. A pin makes its body count as pinned."""
    kinds: list[MemoKind] = ["preference", "rule", "pin"]
    found = memos.of_kinds(kinds, "", _NEWEST) + memos.of_kinds(["failure", "handoff"], "", 100)
    for project in memos.listener.project_keys:
        found += memos.of_kinds(kinds, project, _NEWEST)
        found += memos.of_kinds(["fact", "decision", "failure", "handoff"], project, 200)
    bodies = {memo.identity: memo for memo in found if memo.kind != "pin"}
    by_name = {_name(memo): memo for memo in reversed(bodies.values())}
    everything = memos.heard_by(THE_USER)
    for pin in (memo for memo in found if memo.kind == "pin"):
        stem = pin.target.partition("#")[0]
        of_its_note = [] if pin.target in by_name else everything.called(stem)
        body = by_name.get(pin.target) or next(
            (memo for memo in of_its_note if _name(memo) == pin.target), None
        )
        is_ours = is_made_by_akm(pin.item)
        was_deleted = is_ours and not body and ("#" in pin.target or not memos.has_note(stem))
        led_to = [body] if body else of_its_note
        shares = {memos.listener.share_of(memo.standing) for memo in led_to}
        if was_deleted or "nothing" in shares or (is_ours and "name" in shares):
            continue
        is_quoted = body and body.kind not in ("note", "outside") and "name" not in shares
        if body and is_quoted and (_was_edited(body) or _says_all(body, pin)):
            bodies[body.identity] = body._replace(pinned=True)
        else:  # it has words of its own, or leads to a document that is read when needed
            kind: MemoKind = "rule" if not body or body.kind in ("preference", "rule") else "pin"
            origin = body.origin if body and is_ours else pin.origin
            yield pin._replace(kind=kind, origin=origin)
    yield from bodies.values()


def _name(memo: Memo) -> str:
    return fold(stem_of(memo.path)) + (f"#^{memo.item}" if memo.item else "")


def _was_edited(body: Memo) -> bool:
    """An item's id is drawn from its first text. Its pin still has that, and the body holds."""
    return bool(body.item) and not body_key(body.text).startswith(body.item or "")


def _says_all(body: Memo, pin: Memo) -> bool:
    words, said = (
        re.findall(r"\w{3,}|[^\0-~]{2}", fold(pin.text)),
        fold(f"{body.text} {body.summary} {body.path}"),
    )
    return sum(word in said for word in words) >= 0.8 * len(words)


def _said(memo: Memo) -> str:
    return f"{_worded(memo)} {AGENTS_MARK}" if memo.origin == "agent" else _worded(memo)


def _worded(memo: Memo) -> str:
    if memo.kind == "handoff":
        branch = f"on the branch {memo.branch}" if memo.branch else ""
        about = filter(None, [memo.date, memo.by, branch, stem_of(memo.path)])
        return f"{memo.summary} ({', '.join(about)})"
    if memo.kind == "decision":
        return f"{memo.date}: {memo.summary}"
    if memo.project and memo.kind == "preference":
        return f"{memo.summary} (in this project)"
    is_part = not memo.line and memo.kind != "failure" and memo.summary != memo.text
    return f"{memo.summary} [[{stem_of(memo.path)}]]" if is_part else memo.summary
