"""`akm doctor --ask`: a model reads the statements, for conflicts that Doctor's rules cannot see."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from akm.adapters.ledger import Ledger
from akm.adapters.vaults import listener_of
from akm.changes.files import DISK
from akm.config import tilde
from akm.diagnosis.pairs import conflict
from akm.diagnosis.reading import Reading, Statement
from akm.diagnosis.report import ReportRow, row_for_proposal
from akm.errors import AkmError
from akm.importing.standing import of_memory
from akm.runtimes.runtime import Runtime
from akm.tasks.model import Model
from akm.tasks.run import Run
from akm.tasks.task import Subject, SubjectId, Task, read_prompt
from akm.text import gist
from akm.vault.audience import MINE, Listener, Standing, joined
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

_STATEMENTS_PER_CALL = 400
_STATEMENT_CHARACTERS = 1000
_REASON_CHARACTERS = 200


class Clash(msgspec.Struct):
    """Two items that cannot both be followed."""

    a: SubjectId
    b: SubjectId
    why: str = ""


@dataclass
class SecondOpinion:
    """The conflicts that a model found, and sentences on all that it did not read or answer."""

    rows: list[ReportRow] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def second_opinion(
    runtimes: list[Runtime], cwd: Path, vault: Vault | None, model: Model
) -> SecondOpinion:
    """Asks a model which statements disagree. If a call fails, the answers before it are kept."""
    opinion = SecondOpinion()
    try:
        for runtime in runtimes:
            _ask_about(Reading(runtime, cwd, vault, DISK), model, opinion)
    except AkmError as error:
        opinion.notices.append(f"{error.message}. Only the rules have read the rest.")
    return opinion


def _ask_about(reading: Reading, model: Model, opinion: SecondOpinion) -> None:
    """Shows the model every two statements of one reading together, and adds to the opinion."""
    task = Task(
        prompt=read_prompt("conflicts"),
        subjects=_subjects_of(reading),
        row_type=Clash,
        fault_in=_fault_in,
        batch_size=_STATEMENTS_PER_CALL,
        excerpt_length=_STATEMENT_CHARACTERS,
        compares_pairs=True,
    )
    run = Run(task, model)
    try:
        for batch in run.with_progress(run.batches):
            opinion.rows += [_row_for(reading, clash, model) for clash in run.ask(batch)]
    finally:
        opinion.notices += run.notices()


def _fault_in(clash: Clash) -> str | None:
    """Says why a conflict that the model reported is invalid: both sides are the same item."""
    if clash.a == clash.b:
        return "it names one item twice"
    return None


def _subjects_of(reading: Reading) -> list[Subject]:
    """Lists the statements for a task, each with who may hear it."""
    session = listener_of(reading.runtime, Ledger.load(reading.files))
    standings: dict[Path, Standing] = {}
    subjects = []
    for statement in reading.statements:
        path = statement.path
        if path not in standings:
            standings[path] = _standing_of_file(reading, statement, session)
        subjects.append(Subject(f"{tilde(path)}:{statement.line}", statement.text, standings[path]))
    return subjects


def _standing_of_file(reading: Reading, statement: Statement, session: Listener) -> Standing:
    """Says who may hear a statement's file. An assistant's memory is kept to that assistant."""
    if reading.vault and reading.is_in_vault(statement.path):
        return standing_of(reading.vault.read(reading.vault.name(statement.path)))
    audience = MINE
    if statement.part.tier == "memory":
        audience = of_memory(session).audience
    return Standing(audience=joined(audience, session.name))


def _row_for(reading: Reading, clash: Clash, model: Model) -> ReportRow:
    """Lays out one of the model's conflicts. It is a `hold`, as every conflict is."""
    first = reading.statements[min(clash.a, clash.b)]
    second = reading.statements[max(clash.a, clash.b)]
    reason = gist.shorten(gist.plain(clash.why), _REASON_CHARACTERS)
    proposal = conflict(first, second, f"by {model.title}'s reading: {reason}")
    return replace(row_for_proposal(reading, proposal), by="model")
