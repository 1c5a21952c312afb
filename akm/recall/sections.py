"""What may go into a brief, in sections, each with its most valuable lines first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akm.text.decoding import fold
from akm.text.similarity import body_key
from akm.vault.cache.memos import Memo, MemoKind, Memos
from akm.vault.layers import MEMORY, USERS
from akm.vault.note import stem_of
from akm.vault.settings import Settings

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


def sections_for(memos: Memos, settings: Settings, project: str, *, shared: bool) -> list[Section]:
    own = {f"{USERS}/{settings.user}.md", f"{MEMORY}/{settings.roles['preferences']}"}
    found = [
        m for m in _with_pins(memos, project) if not (shared and (m.personal or m.path in own))
    ]
    # akm adds at the end of a note, and people write what matters most at its top.
    found.sort(key=lambda memo: (memo.path, -memo.line if memo.item else memo.line))
    found.sort(key=lambda memo: memo.date, reverse=True)
    found.sort(key=lambda memo: (not memo.project, not (memo.pinned or memo.path in own)))

    def lines(*kinds: MemoKind, here: bool | None = None) -> list[Line]:
        fitting = (
            m for m in found if m.kind in kinds and not m.vital and here in (None, bool(m.project))
        )
        return [Line(memo, _said(memo)) for memo in fitting]

    handoffs = [line for line in lines("handoff") if line.memo.status != "done"]
    facts = [*lines("rule", here=True), *lines("fact", here=True)]
    return [
        Section("Safety", 2000, [Line(memo, _said(memo)) for memo in found if memo.vital]),
        Section(
            "Open handoffs, to close with `akm agent handoff done NAME`", 1100, handoffs[:_HANDOFFS]
        ),
        Section("Preferences and rules", 0, lines("preference") + lines("rule", here=False)),
        Section("This project", 500, facts),
        Section("Decisions", 200, lines("decision", here=True)[:_DECISIONS]),
        Section("Lessons from failures", 300, lines("failure")[:_FAILURES]),
        Section(
            "Pinned", 300, lines("note", "pin", "outside") + lines("fact", "decision", here=False)
        ),
    ]


def _with_pins(memos: Memos, project: str) -> Iterator[Memo]:
    """Those of this project and of none. A pin makes its body count as pinned."""
    kinds: list[MemoKind] = ["preference", "rule", "pin"]
    found = memos.of_kinds(kinds, "", _NEWEST) + memos.of_kinds(["failure", "handoff"], "", 100)
    if project:
        found += memos.of_kinds(kinds, project, _NEWEST)
        found += memos.of_kinds(["fact", "decision", "failure", "handoff"], project, 200)
    bodies = {memo.identity: memo for memo in found if memo.kind != "pin"}
    by_name = {_name(memo): memo for memo in reversed(bodies.values())}
    for pin in (memo for memo in found if memo.kind == "pin"):
        stem = pin.target.partition("#")[0]
        body = by_name.get(pin.target) or next(
            (m for m in memos.called(stem) if _name(m) == pin.target), None
        )
        is_ours = re.fullmatch("[0-9a-f]{6}", pin.item or "")
        was_deleted = is_ours and not body and ("#" in pin.target or not memos.has_note(stem))
        if was_deleted or (body and body.project not in ("", project)):
            continue
        if (
            body
            and body.kind not in ("note", "outside")
            and (_was_edited(body) or _says_all(body, pin))
        ):
            bodies[body.identity] = body._replace(pinned=True)
        else:  # it has words of its own, or leads to a document that is read when needed
            is_personal = any(memo.personal for memo in ([body] if body else memos.called(stem)))
            kind: MemoKind = "rule" if not body or body.kind in ("preference", "rule") else "pin"
            yield pin._replace(kind=kind, personal=is_personal)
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
    if memo.kind == "handoff":
        return (
            f"{memo.summary} ({', '.join(filter(None, [memo.date, memo.by, stem_of(memo.path)]))})"
        )
    if memo.kind == "decision":
        return f"{memo.date}: {memo.summary}"
    if memo.status == "current":
        return f"{memo.summary} (current, since {memo.date})"
    if memo.status == "older":
        return f"{memo.summary} (older: where it disagrees with a current one, that holds)"
    if memo.project and memo.kind == "preference":
        return f"{memo.summary} (in this project)"
    is_part = not memo.line and memo.kind != "failure" and memo.summary != memo.text
    return f"{memo.summary} [[{stem_of(memo.path)}]]" if is_part else memo.summary
