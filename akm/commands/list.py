from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import For, Shared
from akm.calling.views import view
from akm.display import table
from akm.parameters import ANYONE, Parameter
from akm.search.search import layer_named
from akm.text import gist
from akm.vault.audience import Origin
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.usage import Usage
from akm.vault.naming import project_key

_SHOWN = 40


@dataclass(frozen=True)
class Listed:
    """`uses` counts the sessions that were given it, and the times that it was read, on this machine."""

    path: str
    item: str | None
    description: str
    by: str | None
    date: str | None
    uses: int
    origin: Origin
    audience: str
    project: str | None


@dataclass(frozen=True)
class List(Operation):
    """List what was saved: newest first, by whom, and how often it was used.

    akm list --since 7
    akm list --by codex --project shop
    akm list --unused
    """

    layer: Annotated[str | None, Parameter(ANYONE, "Only this layer.")] = None
    type: Annotated[
        str | None, Parameter(ANYONE, "Only this type, or preference, rule or failure.")
    ] = None
    project: Annotated[str | None, Parameter(ANYONE, "Only this project's.", "NAME")] = None
    by: Annotated[str | None, Parameter(ANYONE, "Only what this runtime wrote.", "RUNTIME")] = None
    since: Annotated[
        int | None, Parameter(ANYONE, "Only from the last days.", "DAYS", bounds=(0, 36500))
    ] = None
    unused: Annotated[
        bool, Parameter(ANYONE, "Only what no session was given, and nobody read.")
    ] = False
    shared: Shared = False
    for_: For = None

    callers = ANYONE

    def run(self, caller: Caller) -> Reply:
        vault = view(caller, self.project, shared=self.shared, for_=self.for_)
        uses, layer = Usage(vault.root).counts(), self.layer and layer_named(self.layer)
        first_day = "" if self.since is None else str(date.today() - timedelta(self.since))
        notes = [
            Listed(
                memo.path,
                memo.item,
                gist.shorten(memo.text, 160),
                memo.by or None,
                memo.date or None,
                uses.get(memo.address, 0),
                memo.origin,
                memo.audience,
                memo.project or None,
            )
            for memo in sorted(
                fresh_memos(vault).all(), key=lambda m: (m.date, m.path, m.line), reverse=True
            )
            if not memo.target  # a pin
            and memo.date >= first_day
            and layer in (None, memo.layer)
            and self.type in (None, memo.type, memo.kind)
            and self.by in (None, memo.by)
            and (not self.project or memo.project == project_key(self.project))
            and not (self.unused and memo.address in uses)
        ]
        return Reply(_lines(notes), ({"notes": notes},))


def _lines(notes: list[Listed]) -> Iterator[str]:
    names = (
        note.path.rpartition("/")[2][:-3] + (f"#^{note.item}" if note.item else "")
        for note in notes
    )
    rows = [
        (n.date, _writer(n), n.audience, n.uses, name, gist.shorten(n.description, 60))
        for n, name in zip(notes[:_SHOWN], names, strict=False)
    ]
    yield from (
        table(("Date", "By", "For", "Uses", "Note", "Says"), rows) if rows else ["Nothing fits."]
    )
    if len(notes) > _SHOWN:
        yield f"… and {len(notes) - _SHOWN:,} more; --json has them all"


def _writer(note: Listed) -> str:
    return note.by if note.by and note.origin == "agent" else note.origin


COMMAND = List
