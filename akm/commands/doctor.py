from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import (
    ReportFolder,
    RuntimeName,
    SessionFolder,
)
from akm.changes.transaction import Receipt
from akm.config import tilde
from akm.diagnosis.concerns import Concern
from akm.diagnosis.doctor import apply, examine, second_opinion
from akm.diagnosis.pages import write_doctor
from akm.display import (
    style,
)
from akm.errors import AkmError
from akm.findings import failed
from akm.parameters import (
    USER,
    Parameter,
)
from akm.runtimes.registry import askable, select_some
from akm.text import gist


@dataclass(frozen=True)
class Examined:
    findings: list[Concern]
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
    weak_too: Annotated[bool, Parameter(USER, "Weak suspicions too.", name="all")] = False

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
        concerns = examine(runtimes, self.cwd, vault, weak_too=self.weak_too)
        if self.ask:
            asked = askable(self.ask)
            try:
                opinion = second_opinion(runtimes, self.cwd, vault, asked)
                known = {concern.id for concern in concerns}
                concerns += {c.id: c for c in opinion if c.id not in known}.values()
            except AkmError as error:
                caller.terminal.say(f"{error.message}. These are the rules' findings alone.")
        files = write_doctor(self.out, self.cwd, concerns)
        lines = [line for concern in concerns for line in _lines(concern)] or ["Nothing was found."]
        lines.append(f"Wrote {tilde(files[0])}")
        return Reply(lines, Examined(concerns, files), failed=failed(concerns))


def _lines(concern: Concern) -> Iterator[str]:
    yield f"{style(concern.code, bold=True)} ({concern.disposition}): {concern.message}"
    yield from (
        f"    {tilde(q.path)}:{q.line}: {gist.shorten(q.text, 100)}" for q in concern.quotes
    )
    if concern.fix:
        yield style(f"    fix: {concern.fix}", dim=True)


COMMAND = Doctor
