from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import ReportFolder, RuntimeName, SessionFolder
from akm.changes.transaction import Receipt
from akm.config import tilde
from akm.diagnosis.doctor import apply, examine
from akm.diagnosis.pages import write_doctor
from akm.diagnosis.report import ReportRow
from akm.diagnosis.second_opinion import second_opinion
from akm.display import style
from akm.parameters import USER, Parameter
from akm.runtimes.registry import select_some
from akm.tasks.model import model_of_runtime
from akm.text import gist

_QUOTE_CHARACTERS = 100


@dataclass(frozen=True)
class Examined:
    findings: list[ReportRow]
    files: list[str]


@dataclass(frozen=True)
class Applied:
    applied: str


@dataclass(frozen=True)
class Doctor(Operation):
    """Find conflicting, repeated, stale and misplaced instructions.

    akm doctor claude-code
    akm doctor --apply 3fa9c1d2
    """

    name: RuntimeName = None
    cwd: SessionFolder = Path()
    out: ReportFolder = None
    candidate: Annotated[
        str | None, Parameter(USER, "Make one candidate's edit, once approved.", "ID", name="apply")
    ] = None
    ask: Annotated[
        str | None, Parameter(USER, "Add that model's reading, for conflicts.", "RUNTIME")
    ] = None
    weak_too: Annotated[bool, Parameter(USER, "Also show what is often harmless.", name="all")] = (
        False
    )

    writers = USER
    result = Examined
    result_with = {"apply": (Applied, Receipt)}

    def run(self, caller: Caller) -> Reply:
        runtimes = select_some(caller.config, self.name)
        vault = caller.vault_if_any
        if self.candidate:
            receipt = apply(self.candidate, runtimes, self.cwd, vault, caller.consent)
            lines = [f"Changed {tilde(path)}" for path in receipt.changed if not receipt.dry_run]
            return Reply(lines, Applied(self.candidate), receipt)
        rows = examine(runtimes, self.cwd, vault, weak_too=self.weak_too)
        if self.ask:
            opinion = second_opinion(runtimes, self.cwd, vault, model_of_runtime(self.ask))
            rows = _without_repeats(rows + opinion.rows)
            for notice in opinion.notices:
                caller.terminal.say(notice)
        files = write_doctor(self.out, self.cwd, rows)
        lines = [*_lines(rows), f"Wrote {tilde(files[0])}"]
        has_error = any(row.severity == "error" for row in rows)
        return Reply(lines, Examined(rows, files), failed=has_error)


def _without_repeats(rows: list[ReportRow]) -> list[ReportRow]:
    """Keeps the first row of each id."""
    first: dict[str, ReportRow] = {}
    for row in rows:
        first.setdefault(row.id, row)
    return list(first.values())


def _lines(rows: list[ReportRow]) -> Iterator[str]:
    """Yields the lines of the report: each finding with its quotes and its fix."""
    if not rows:
        yield "Nothing was found."
    for row in rows:
        yield f"{style(row.code, bold=True)} ({row.disposition}): {row.message}"
        for quote in row.quotes:
            text = gist.shorten(quote.text, _QUOTE_CHARACTERS)
            yield f"    {tilde(quote.path)}:{quote.line}: {text}"
        if row.fix:
            yield style(f"    fix: {row.fix}", dim=True)


COMMAND = Doctor
