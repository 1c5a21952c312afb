import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.surroundings import around
from akm.calling.text import Draft, with_text
from akm.changes.transaction import Receipt
from akm.display import table
from akm.findings import Cause
from akm.learnback.alike import Alike
from akm.learnback.closing import Closed, learn_close
from akm.learnback.failures import Failure, Opened, learn_open
from akm.learnback.fingerprints import in_words
from akm.parameters import ANYONE, Parameter
from akm.recall.sayings import Sayings
from akm.routing.request import AUDIENCE_HELP, CUE_HELP, Request
from akm.vault.audience import MINE
from akm.vault.note import stem_of

Prevention = Annotated[
    str | None, Parameter(ANYONE, "What to do from now on. Sessions get this line.", "TEXT")
]


@dataclass(frozen=True)
class AlikeFailures:
    alike: list[Alike]


@dataclass(frozen=True)
class OpenFailures:
    open: list[Failure]


@dataclass(frozen=True)
class OpenFailure(Operation):
    """Write a failure pattern, or add an occurrence to it."""

    text: Annotated[str, Parameter(ANYONE, "What went wrong.", form="piped")]
    cause: Annotated[
        Cause | None, Parameter(ANYONE, "The layer that must change. Needed, except with --again.")
    ] = None
    target: Annotated[
        str | None,
        Parameter(ANYONE, "The note that must change. Needed for procedure and knowledge.", "NOTE"),
    ] = None
    when: Annotated[str | None, Parameter(ANYONE, CUE_HELP, "CUE")] = None
    global_: Annotated[
        bool, Parameter(ANYONE, "It can happen anywhere, not only in this folder's project.")
    ] = False
    prevention: Prevention = None
    again: Annotated[
        str | None, Parameter(ANYONE, "The failure that this one repeats.", "NOTE")
    ] = None
    audience: Annotated[str | None, Parameter(ANYONE, AUDIENCE_HELP, "WHO")] = None
    draft: Draft = None

    callers = ANYONE
    writers = ANYONE
    result = (Failure, AlikeFailures, Receipt)

    def run(self, caller: Caller) -> Reply:
        request = Request(
            self.text,
            when=self.when,
            global_=self.global_,
            audience=self.audience,
            by=caller.identity.runtime,
            around=around(caller),
        )
        request = with_text(request, self.draft, caller)
        opened, receipt = learn_open(
            caller.vault,
            request,
            self.cause,
            self.target,
            caller.consent,
            prevention=self.prevention,
            again=self.again,
        )
        if not caller.dry_run and not caller.identity.listener.in_group:
            with suppress(OSError):  # a sandbox may not let it write the state folder
                Sayings(caller.vault.root).answer(request.text, request.by, is_rule=True)
        return Reply(_opened_lines(opened), (opened.failure, AlikeFailures(opened.alike)), receipt)


@dataclass(frozen=True)
class ListFailures(Operation):
    """List the failures that are open."""

    callers = ANYONE
    result = OpenFailures

    def run(self, caller: Caller) -> Reply:
        from akm.review.views import failure_rows

        failures = failure_rows(caller.vault)
        if not failures:
            return Reply(["No failure waits."], OpenFailures([]))
        rows = [(failure.path, failure.cause, in_words(failure.targets)) for failure in failures]
        return Reply(table(("Failure", "Cause", "Must change"), rows), OpenFailures(failures))


@dataclass(frozen=True)
class CloseFailure(Operation):
    """Close a failure whose cause has changed."""

    note: Annotated[str, Parameter(ANYONE, "The failure to close.", form="argument")]
    evidence: Annotated[
        str | None, Parameter(ANYONE, "How you know that it is mended.", "TEXT")
    ] = None
    prevention: Prevention = None

    callers = ANYONE
    writers = ANYONE
    result = (Closed, Receipt)

    def run(self, caller: Caller) -> Reply:
        closed, receipt = learn_close(
            caller.vault, self.note, self.evidence, caller.consent, self.prevention
        )
        lines = [f"Closed {closed.path}", *(f"  {change}" for change in closed.what_changed)]
        if closed.prevention:
            lines.append(f"  Sessions now get: {closed.prevention}")
        elif closed.what_changed:
            lines.append("  To tell sessions what to do instead, close it again with --prevention.")
        return Reply(lines, closed, receipt)


def _opened_lines(opened: Opened) -> Iterator[str]:
    """Says what was recorded, what closes it, and which failures it may repeat."""
    failure = opened.failure
    if failure.occurrences == 1:
        yield f"Opened {failure.path}"
    else:
        yield f"Occurrence {failure.occurrences} of {failure.path}"
    if opened.has_its_rule:
        yield "  A rule against it is saved already, so nothing else must change."
    else:
        yield f"  Next, fix the cause by changing {in_words(failure.targets)}."
    yield f"  Close it with `learn close {shlex.quote(stem_of(failure.path))} --evidence TEXT`."
    if failure.project:
        yield f"  It is kept for the project {failure.project}; --global keeps it for all."
    if opened.audience != MINE:
        yield f"  Only {opened.audience} is told of it."
    for advice in opened.advice:
        yield f"  {advice}"
    for other in opened.alike:
        yield f'  Alike, and {other.status}: "{other.text}"'
        yield f"    If it is the same, undo this, and add --again {shlex.quote(other.path)}"


COMMAND = Group(
    """Record a failure, and close it by mending its cause.

    akm learn open "The release skipped the migration." --cause procedure --target release
    akm learn list
    akm learn close the-release-skipped-the-migration --evidence "Ran it again; it migrated."
    """,
    {"open": OpenFailure, "list": ListFailures, "close": CloseFailure},
)
