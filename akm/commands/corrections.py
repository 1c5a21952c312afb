from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.adapters.vaults import runtimes_of
from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.options import RuntimeNames
from akm.calling.results import Findings
from akm.changes.transaction import Receipt
from akm.commands.route import routed_lines
from akm.display import DRY_RUN, finding_lines, style
from akm.learnback import corrections
from akm.learnback.scanning import DAYS, scan
from akm.parameters import USER, Parameter
from akm.review.lessons import how_often, said_already
from akm.review.views import CorrectionRow, correction_rows
from akm.routing.request import Request, Routed

_THE_REST = 'A scan finds only phrases such as "from now on". `akm reflect` finds the rest.'

CorrectionId = Annotated[str, Parameter(USER, "The id that `list` shows.", "ID", form="argument")]


@dataclass(frozen=True)
class Corrections:
    corrections: list[CorrectionRow]


@dataclass(frozen=True)
class Dismissed:
    id: str
    dry_run: bool


@dataclass(frozen=True)
class ListCorrections(Operation):
    """List the corrections that nobody saved, and those that had to be repeated."""

    result = Corrections

    def run(self, caller: Caller) -> Reply:
        found = correction_rows(caller.vault)
        return Reply(_lines(found), Corrections(found))


@dataclass(frozen=True)
class ScanTranscripts(Operation):
    """Read the runtimes' transcripts for phrases such as "remember" and "from now on". It asks no model."""

    names: RuntimeNames = ()
    since: Annotated[int, Parameter(USER, "How far back.", "DAYS", bounds=(0, 36500))] = DAYS

    result = (Corrections, Findings)

    def run(self, caller: Caller) -> Reply:
        vault = caller.whole_vault
        findings = scan(vault, runtimes_of(vault, self.names), self.since)
        found = correction_rows(caller.vault)
        lines = [*_lines(found), *finding_lines(findings), _THE_REST]
        return Reply(lines, (Corrections(found), Findings(findings)))


@dataclass(frozen=True)
class KeepCorrection(Operation):
    """Save one in the vault, as you said it."""

    name: CorrectionId
    as_: Annotated[str | None, Parameter(USER, "What it is. Default: preference.", "TYPE")] = None
    project: Annotated[str | None, Parameter(USER, "Keep it for this project alone.", "NAME")] = (
        None
    )
    text: Annotated[str, Parameter(USER, "Save it in these words instead.")] = ""

    writers = USER
    result = (Routed, Receipt)

    def run(self, caller: Caller) -> Reply:
        request = Request(self.text, as_=self.as_, project=self.project)
        routed, receipt = corrections.keep(caller.vault, self.name, request, caller.consent)
        return Reply(routed_lines(routed), routed, receipt)


@dataclass(frozen=True)
class DismissCorrection(Operation):
    """Never list this one again."""

    name: CorrectionId

    writers = USER
    result = Dismissed

    def run(self, caller: Caller) -> Reply:
        corrections.dismiss(caller.vault, self.name, caller.consent)
        line = f"Dismissed {self.name}"
        if caller.dry_run:
            line = DRY_RUN
        return Reply([line], Dismissed(self.name, caller.dry_run))


def _lines(found: list[CorrectionRow]) -> Iterator[str]:
    """Lists each correction with how often and where it was said, and says how to settle one."""
    if not found:
        yield "No correction waits."
        return
    for each in found:
        indent = " " * len(each.id)
        where = ", ".join(filter(None, [*each.runtimes, each.project]))
        yield f"{each.id}  {style(each.text, bold=True)}"
        yield f"{indent}  {how_often(each.count)}, last on {each.last} ({where})"
        if each.known:
            yield f"{indent}  {said_already(each.known, each.remedy)}"
    yield "Settle one with `akm corrections keep ID` or `dismiss ID`."


COMMAND = Group(
    """See what you have had to tell your agents, and keep what should last.

    akm corrections scan --since 30
    akm corrections list
    akm corrections keep 3fa9c2d1 --as preference
    """,
    {
        "list": ListCorrections,
        "scan": ScanTranscripts,
        "keep": KeepCorrection,
        "dismiss": DismissCorrection,
    },
)
