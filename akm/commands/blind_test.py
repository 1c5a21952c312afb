from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.blindtest.by_hand import Started, grade_by_hand, start
from akm.blindtest.exercises import BASIC, FULL, SUITES
from akm.blindtest.report import LatestTest, report
from akm.blindtest.results import Outcome
from akm.blindtest.running import TIMEOUT, run_test
from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.changes.transaction import Receipt
from akm.display import (
    instance_label,
    table,
)
from akm.errors import AkmError
from akm.learnback.recording import record_blind_test
from akm.parameters import (
    USER,
    Parameter,
)
from akm.runtimes.registry import select_one
from akm.runtimes.runtime import Runtime

TestedRuntime = Annotated[str, Parameter(USER, "The runtime to test.", "RUNTIME", form="argument")]
Suite = Annotated[
    str,
    Parameter(USER, "`full` adds a lesson, a correction, a handoff and a guard.", choices=SUITES),
]


@dataclass(frozen=True)
class KeptIn:
    """The note that records a test, if it was recorded."""

    path: str | None


@dataclass(frozen=True)
class LatestTests:
    runtimes: list[LatestTest]


@dataclass(frozen=True)
class RunTest(Operation):
    """Drive the runtime through a suite of requests. This spends model usage."""

    name: TestedRuntime
    repeat: Annotated[int, Parameter(USER, "For a pass rate.", "N", bounds=(1, 50))] = 1
    suite: Suite = BASIC
    then: Annotated[
        str | None,
        Parameter(
            USER, "It must act on what the first was taught. Implies --suite full.", "RUNTIME"
        ),
    ] = None
    control: Annotated[bool, Parameter(USER, "Without the adapter, to see what it adds.")] = False
    timeout: Annotated[float, Parameter(USER, "For each session.", "SECONDS", bounds=(1, None))] = (
        TIMEOUT
    )

    writers = USER
    result = (Outcome, KeptIn, Receipt)

    def run(self, caller: Caller) -> Reply:
        vault = caller.whole_vault
        runtime = select_one(self.name)
        suite = self.suite
        second = None
        if self.then:
            second = select_one(self.then)
            suite = FULL
        for warning in self._warnings(suite, runtime, second):
            caller.terminal.say(warning)
        if caller.dry_run:
            reason = "a dry run starts no session"
            return _record(caller, Outcome(runtime.label, "not_checked", [], reason, runs=0))
        if caller.may_ask and not caller.terminal.confirm("Go ahead?", default=True):
            raise AkmError("declined", "No session was started.")
        outcome = run_test(
            vault,
            runtime,
            suite=suite,
            then=second,
            repeat=self.repeat,
            control=self.control,
            timeout=self.timeout,
        )
        return _record(caller, outcome)

    def _warnings(self, suite: str, runtime: Runtime, second: Runtime | None) -> Iterator[str]:
        """Says how many sessions the test will start, and which runtimes will ask no approval."""
        sessions = len(SUITES[suite]) * self.repeat
        if not self.control:
            sessions += 1  # to ask the runtime where it had to guess
        cost = f"{sessions} sessions of {runtime.title}"
        if second:
            cost += f", and {self.repeat} of {second.title}"
        yield f"This spends model usage: {cost}."
        for each in (runtime, second):
            if each and each.headless and each.headless.skips_approvals:
                yield f"Headless, {each.title} skips its own approvals. It is pointed at scratch files only."


@dataclass(frozen=True)
class StartTest(Operation):
    """Set up a test that you carry out by hand."""

    name: TestedRuntime
    suite: Suite = BASIC

    result = Started

    def run(self, caller: Caller) -> Reply:
        test = start(caller.whole_vault, select_one(self.name), self.suite)
        lines = [
            f"The scratch vault is {test.vault}",
            "Give a fresh session this pointer, in place of the real one, and one request:",
            f"\n{test.pointer}\n",
            *(f"{number}. {task.prompt}" for number, task in enumerate(test.tasks, 1)),
            "\nAfterwards, ask it where it had to guess. Then:",
            f"akm blind-test grade {test.id} --answer 'ITS FIRST ANSWER' --guesses 'WHERE IT GUESSED'",
        ]
        return Reply(lines, test)


@dataclass(frozen=True)
class GradeTest(Operation):
    """Grade a test that was carried out by hand."""

    test: Annotated[str, Parameter(USER, "The id that `start` gave.", "ID", form="argument")]
    answer: Annotated[str | None, Parameter(USER, "Its answer to the first request.", "TEXT")] = (
        None
    )
    guesses: Annotated[
        str | None, Parameter(USER, "Where it said that it had to guess.", "TEXT")
    ] = None

    writers = USER
    result = (Outcome, KeptIn, Receipt)

    def run(self, caller: Caller) -> Reply:
        return _record(caller, grade_by_hand(caller.config, self.test, self.answer, self.guesses))


@dataclass(frozen=True)
class ReportTests(Operation):
    """Show for each runtime: installed, loads, obeys."""

    result = LatestTests

    def run(self, caller: Caller) -> Reply:
        tests = report(caller.whole_vault)
        rows = [(_label(test), test.installed, test.loads, test.obeys, test.date) for test in tests]
        lines = list(table(("Runtime", "Installed", "Loads", "Obeys", "Tested"), rows))
        full_tests = [test for test in tests if test.tasks.keys() - SUITES[BASIC]]
        if full_tests:
            lines += ["", *_task_table(full_tests)]
        return Reply(lines, LatestTests(tests))


def _label(test: LatestTest) -> str:
    """Names the runtime and the instance that a test was run on, as the user sees them."""
    return instance_label(test.runtime, test.instance)


def _task_table(tests: list[LatestTest]) -> Iterator[str]:
    """Lays out the verdicts with a row for each task and a column for each runtime."""
    tasks = dict.fromkeys(task for test in tests for task in test.tasks)
    rows = []
    for task in tasks:
        verdicts = [test.tasks.get(task) for test in tests]
        rows.append([task, *verdicts])
    return table(["Task", *map(_label, tests)], rows)


def _record(caller: Caller, outcome: Outcome) -> Reply:
    """Keeps the outcome of a test in the vault, and replies with it."""
    path, receipt = record_blind_test(caller.whole_vault, outcome, caller.consent)
    lines = list(_outcome_lines(outcome))
    if path:
        lines.append(f"Kept in {path}")
    return Reply(
        lines,
        (outcome, KeptIn(path)),
        receipt,
        failed=outcome.verdict in ("partial", "fail"),
        inconclusive=outcome.verdict == "not_checked",
    )


def _outcome_lines(outcome: Outcome) -> Iterator[str]:
    """Yields the lines that report a blind test: its verdicts, its cost and what was guessed."""
    for task in outcome.tasks:
        yield f"{task.name}: {task.verdict}"
        for finding in task.findings:
            yield f"    {finding.code} ({finding.cause}): {finding.message}"
    summary = f"{outcome.runtime}: {outcome.verdict}"
    if outcome.runs > 1:
        summary += f", {outcome.passes} of {outcome.runs} runs passed"
    if outcome.reason:
        summary += f" ({outcome.reason})"
    yield summary
    if outcome.tokens:
        usage = f"It used {outcome.tokens:,} tokens"
        if outcome.cost:
            usage += f", ${outcome.cost:.4f}"
        yield usage
    for guess in outcome.guesses:
        yield f"It had to guess. To mend that: {guess.command}"


COMMAND = Group(
    """Prove that a runtime obeys, not only that it is connected.

    akm blind-test run claude-code --repeat 3
    akm blind-test run claude-code --suite full --then codex
    akm blind-test start aside
    akm blind-test report
    """,
    {"run": RunTest, "start": StartTest, "grade": GradeTest, "report": ReportTests},
)
