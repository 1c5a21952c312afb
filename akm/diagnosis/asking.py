"""The task that has a model read a runtime's instructions, for reflection and `doctor --ask` alike."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import msgspec

from akm.adapters.ledger import Ledger
from akm.adapters.vaults import listener_of
from akm.changes.files import DISK, is_writable
from akm.config import tilde
from akm.diagnosis.absences import absence_in
from akm.diagnosis.reading import Reading, Statement
from akm.diagnosis.verdicts import store_verdicts
from akm.errors import AkmError
from akm.runtimes.runtime import Runtime
from akm.store import records
from akm.store.records import InstructionVerdict
from akm.tasks.model import Model
from akm.tasks.run import Run
from akm.tasks.task import Subject, SubjectId, Task, read_prompt
from akm.text import gist
from akm.text.days import is_a_day
from akm.text.similarity import body_key
from akm.vault.audience import MINE, Listener, Standing, joined
from akm.vault.instances import is_assistant
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

_STATEMENTS_PER_CALL = 800
_STATEMENT_CHARACTERS = 1000
_REASON_CHARACTERS = 200
_ROOM_FOR_A_HEADING = 2000  # bytes, since a call that starts within a section must name it
_ABOUT_TWO = ("conflict", "duplicate")


class Problem(msgspec.Struct):
    """One thing to mend. `akm/tasks/prompts/instructions.md` explains the fields."""

    a: SubjectId
    b: int | None = None  # a question fits one call, so this too is a place among its statements
    problem: Literal[
        "conflict", "duplicate", "expires", "missing", "only_in_memory", "one_project", "personal"
    ] = "conflict"
    why: str = ""
    until: str = ""
    project: str = ""


@dataclass
class Question:
    """Some statements of one reading, as one call asks about them."""

    reading: Reading
    statements: list[Statement]

    @cached_property
    def key(self) -> str:
        """A digest of the runtime's own statements, a dash, and one of those from the vault."""
        own = []
        from_the_vault = []
        for statement in self.statements:
            if self.reading.is_in_vault(statement.path):
                from_the_vault.append(statement.digest)
            else:
                own.append(statement.digest)
        return f"{body_key(' '.join(own))}-{body_key(' '.join(from_the_vault))}"

    @property
    def task(self) -> Task[Problem]:
        """The task, with a subject for each statement."""
        return Task(
            prompt=read_prompt("instructions", today=date.today().isoformat()),
            subjects=self._subjects,
            row_type=Problem,
            fault_in=self._fault_in,
            excerpt_length=_STATEMENT_CHARACTERS,
        )

    def heard(self, hears: Callable[[Standing], bool]) -> "Question":
        """Gives the same question without the statements that may not be sent."""
        pairs = zip(self.statements, self._subjects, strict=True)
        return Question(self.reading, [each for each, subject in pairs if hears(subject.standing)])

    def in_calls(self, model: Model) -> list["Question"]:
        """Splits it into questions that each fit a call, so that every two statements meet in one.

        The vault's statements alone are not asked about, since reflection judges them as notes.
        """
        is_several = len(self.statements) > 1
        task = replace(self.task, batch_size=_STATEMENTS_PER_CALL, compares_pairs=is_several)
        smaller = replace(model, prompt_bytes=model.prompt_bytes - _ROOM_FOR_A_HEADING)
        questions = []
        for batch in Run(task, smaller).batches:
            statements = [self.statements[position] for position in batch.positions]
            if not all(self.reading.is_in_vault(each.path) for each in statements):
                questions.append(Question(self.reading, statements))
        return questions

    def verdicts_from(self, rows: list[Problem], judge: str) -> list[InstructionVerdict]:
        """Turns a model's rows into verdicts. Something absent that no row names is not needed."""
        verdict = partial(
            InstructionVerdict,
            day=date.today().isoformat(),
            judge=judge,
            runtime=self.reading.runtime.label,
            folder=str(self.reading.cwd),
        )
        verdicts = []
        for row in rows:
            positions: list[int] = [row.a]
            if row.problem in _ABOUT_TWO and row.b is not None:
                positions = sorted([row.a, row.b])
            digests = [self.statements[position].digest for position in positions]
            why = gist.shorten(gist.plain(row.why), _REASON_CHARACTERS)
            value = row.until if row.problem == "expires" else row.project
            verdicts.append(verdict(problem=row.problem, statements=digests, why=why, value=value))
        needed = [self.statements[row.a] for row in rows if row.problem == "missing"]
        for each in self.statements:
            if each not in needed and absence_in(self.reading, each):
                verdicts.append(verdict(problem="none", statements=[each.digest], why="", value=""))
        return verdicts

    def store(self, verdicts: list[InstructionVerdict]) -> None:
        """Keeps the answer beside the vault, if there is one that can be written to."""
        vault = self.reading.vault
        if vault and is_writable(records.judged_instructions(vault.root).path):
            shown = {statement.digest for statement in self.statements}
            store_verdicts(vault, self.key, shown, verdicts)

    @cached_property
    def _subjects(self) -> list[Subject]:
        """Words each statement, with who may hear it. The first of a section says where it is."""
        session = listener_of(self.reading.runtime, Ledger.load(self.reading.files))
        files: dict[Path, tuple[str, Standing]] = {}
        subjects = []
        last_place = ""
        for statement in self.statements:
            if statement.path not in files:
                standing = _standing_of_file(self.reading, statement, session)
                files[statement.path] = (_about_its_file(self.reading, statement), standing)
            about, standing = files[statement.path]
            place = " > ".join([about, *statement.headings[-2:]])
            text = " ".join(filter(None, [statement.lead_in, statement.text]))
            absence = absence_in(self.reading, statement)
            if absence:
                text += f" (Not found: {absence.why}.)"
            if place != last_place:
                text = f"[{place}] {text}"
            last_place = place
            subjects.append(Subject(f"{tilde(statement.path)}:{statement.line}", text, standing))
        return subjects

    def _fault_in(self, row: Problem) -> str | None:
        """Says why a row cannot be true of its statements, or gives None if it may be."""
        statement = self.statements[row.a]
        if row.problem in _ABOUT_TWO:
            return self._fault_in_a_pair(row)
        in_memory = statement.part.tier == "memory"
        match row.problem:
            case "expires" if not is_a_day(row.until):
                return "its date is no day"
            case "missing" if not absence_in(self.reading, statement):
                return "nothing that the item names is missing"
            case "only_in_memory" if not in_memory:
                return "the item is not in memory"
            case "one_project" if in_memory or statement.part.scope != "global":
                return "the item is in no global entry file"
            case "personal" if not self.reading.loads_in_groups(statement):
                return "no group chat loads the item"
        return None

    def _fault_in_a_pair(self, row: Problem) -> str | None:
        """Says why a row does not name two statements that may have its problem."""
        if row.b is None or not 0 <= row.b < len(self.statements):
            return "it is about an item that was not sent"
        if row.a == row.b:
            return "it names one item twice"
        in_one_file = self.statements[row.a].path == self.statements[row.b].path
        if row.problem == "duplicate" and in_one_file:
            return "its two items are in one file"
        return None


@dataclass
class Opinion:
    """What a model found, and sentences on all that it did not read or answer."""

    verdicts: list[InstructionVerdict] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def ask_now(
    runtimes: list[Runtime], cwd: Path, vault: Vault | None, model: Model, *, dry_run: bool = False
) -> Opinion:
    """Has a model read what each runtime loads. If a call fails, the answers before it are kept."""
    opinion = Opinion()
    try:
        for runtime in runtimes:
            reading = Reading(runtime, cwd, vault, DISK)
            whole = Question(reading, reading.statements)
            opinion.notices += Run(whole.task, model).notices()
            for question in whole.heard(model.listener.hears).in_calls(model):
                verdicts = _ask(question, model, opinion)
                if not dry_run:
                    question.store(verdicts)
    except AkmError as error:
        opinion.notices.append(f"{error.message}. Only the exact checks have read the rest.")
    opinion.notices = list(dict.fromkeys(opinion.notices))
    return opinion


def _ask(question: Question, model: Model, opinion: Opinion) -> list[InstructionVerdict]:
    """Puts one question to a model, and adds the answer to the opinion."""
    run = Run(question.task, model)
    verdicts = question.verdicts_from(run.ask_all(), model.title)
    opinion.verdicts += verdicts
    opinion.notices += run.notices()
    return verdicts


def _about_its_file(reading: Reading, statement: Statement) -> str:
    """Names a statement's file, and says what sort of file it is."""
    sort = f"{statement.part.scope} entry file"
    if reading.is_in_vault(statement.path):
        sort = "shared notes"
    elif statement.part.tier == "memory":
        sort = "memory file"
    if reading.loads_in_groups(statement):
        sort += " that group chats load"
    return f"{statement.path.name}, {sort}"


def _standing_of_file(reading: Reading, statement: Statement, session: Listener) -> Standing:
    """Says who may hear a statement's file. An assistant's memory is kept to that assistant."""
    if reading.vault and reading.is_in_vault(statement.path):
        return standing_of(reading.vault.read(reading.vault.name(statement.path)))
    audience = MINE
    if statement.part.tier == "memory" and is_assistant(session.instance):
        audience = session.instance
    return Standing(audience=joined(audience, session.name))
