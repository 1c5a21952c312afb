from collections.abc import Iterator

import click

from akm.blindtest.by_hand import grade_by_hand, start
from akm.blindtest.report import report
from akm.blindtest.results import Outcome
from akm.blindtest.running import TIMEOUT, run_test
from akm.blindtest.tasks import BASIC, FULL, SUITES
from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.display import instance_label, table
from akm.learnback.recording import record_blind_test
from akm.runtimes.registry import select_one

_STATUS = {"pass": 0, "partial": 1, "fail": 1, "not_checked": 2}
_suite_option = click.option(
    "--suite",
    type=click.Choice(list(SUITES)),
    default=BASIC,
    help="`full` adds a lesson, a correction, a handoff and a guard.",
)


@click.group("blind-test")
@common_options
def command() -> None:
    """Prove that a runtime obeys, not only that it is connected.

    \b
    akm blind-test run claude-code --repeat 3
    akm blind-test run claude-code --suite full --then codex
    akm blind-test start aside
    akm blind-test report
    """


@command.command("run")
@click.argument("name", metavar="RUNTIME")
@click.option(
    "--repeat", type=click.IntRange(1, 50), default=1, metavar="N", help="For a pass rate."
)
@_suite_option
@click.option(
    "--then",
    metavar="RUNTIME",
    help="It must act on what the first was taught. Implies --suite full.",
)
@click.option("--control", is_flag=True, help="Without the adapter, to see what it adds.")
@click.option(
    "--timeout",
    type=click.FloatRange(1),
    default=TIMEOUT,
    metavar="SECONDS",
    help="For each session.",
)
@writing_options
@pass_session
def run_command(
    session: Session,
    name: str,
    suite: str,
    then: str | None,
    repeat: int,
    control: bool,
    timeout: float,
) -> None:
    """Drive the runtime through a suite of requests. This spends model usage."""
    vault, runtime, second = (
        session.whole_vault,
        select_one(name),
        select_one(then) if then else None,
    )
    suite = FULL if second else suite
    more = f", and {repeat} of {second.title}" if second else ""
    session.warn(
        f"This spends model usage: {len(SUITES[suite]) * repeat + (not control)} sessions of {runtime.title}{more}."
    )
    for each in (runtime, second):
        if each and each.headless and each.headless.skips_approvals:
            session.warn(
                f"Headless, {each.title} skips its own approvals. It is pointed at scratch files only."
            )
    if session.dry_run:
        outcome = Outcome(runtime.label, "not_checked", [], "a dry run starts no session", runs=0)
    else:
        if session.interactive and not session.yes:
            click.confirm("Go ahead?", default=True, abort=True, err=True)
        outcome = run_test(
            vault,
            runtime,
            suite=suite,
            then=second,
            repeat=repeat,
            control=control,
            timeout=timeout,
        )
    _reply(session, outcome)


@command.command("start")
@click.argument("name", metavar="RUNTIME")
@_suite_option
@common_options
@pass_session
def start_command(session: Session, name: str, suite: str) -> None:
    """Set up a test that you carry out by hand."""
    test = start(session.whole_vault, select_one(name), suite)
    lines = [
        f"The scratch vault is {test.vault}",
        "Give a fresh session this pointer, in place of the real one, and one request:",
        f"\n{test.pointer}\n",
        *(f"{number}. {task.prompt}" for number, task in enumerate(test.tasks, 1)),
        "\nAfterwards, ask it where it had to guess. Then:",
        f"akm blind-test grade {test.id} --answer 'ITS FIRST ANSWER' --guesses 'WHERE IT GUESSED'",
    ]
    session.reply(lines, test)


@command.command("grade")
@click.argument("test", metavar="ID")
@click.option("--answer", metavar="TEXT", help="Its answer to the first request.")
@click.option("--guesses", metavar="TEXT", help="Where it said that it had to guess.")
@writing_options
@pass_session
def grade_command(session: Session, test: str, answer: str | None, guesses: str | None) -> None:
    """Grade a test that was carried out by hand."""
    _reply(session, grade_by_hand(session.config, test, answer, guesses))


@command.command("report")
@common_options
@pass_session
def report_command(session: Session) -> None:
    """Show for each runtime: installed, loads, obeys."""
    rows = report(session.whole_vault)
    cells = [
        (instance_label(r.runtime, r.instance), r.installed, r.loads, r.obeys, r.date) for r in rows
    ]
    lines = table(("Runtime", "Installed", "Loads", "Obeys", "Tested"), cells)
    tested = [row for row in rows if row.tasks.keys() - SUITES[BASIC]]
    names = dict.fromkeys(name for row in tested for name in row.tasks)
    by_task = table(
        ("Task", *(instance_label(row.runtime, row.instance) for row in tested)),
        [(name, *(row.tasks.get(name) for row in tested)) for name in names],
    )
    session.reply([*lines, *(["", *by_task] if tested else [])], {"runtimes": rows})


def _reply(session: Session, outcome: Outcome) -> None:
    path, receipt = record_blind_test(session.whole_vault, outcome, session.consent)
    session.status = _STATUS[outcome.verdict]
    session.reply(_lines(outcome, path), outcome, {"path": path}, receipt=receipt)


def _lines(outcome: Outcome, path: str | None) -> Iterator[str]:
    for task in outcome.tasks:
        yield f"{task.name}: {task.verdict}"
        yield from (f"    {f.code} ({f.cause}): {f.message}" for f in task.findings)
    rate = f", {outcome.passes} of {outcome.runs} runs passed" if outcome.runs > 1 else ""
    yield f"{outcome.runtime}: {outcome.verdict}{rate}" + (
        f" ({outcome.reason})" if outcome.reason else ""
    )
    if outcome.tokens:
        yield f"It used {outcome.tokens:,} tokens" + (
            f", ${outcome.cost or 0:.4f}" if outcome.cost else ""
        )
    for guess in outcome.guesses:
        yield f"It had to guess. To mend that: {guess.command}"
    if path:
        yield f"Kept in {path}"
