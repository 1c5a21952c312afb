import click

from akm.cli.audit import runtime_table
from akm.cli.session import Session, common_options, pass_session
from akm.config import tilde
from akm.display import counted, finding_lines, last_run_line, table, tally
from akm.drift.status import status
from akm.findings import failed
from akm.learnback.remedies import Repeats, repeats
from akm.review.queue import urgent
from akm.text import gist

_SHOWN = 8


@click.command("status")
@common_options
@pass_session
def command(session: Session) -> None:
    """Show the health of the vault and the runtimes, on one screen.

    \b
    akm status
    """
    result = status(session.config, session.vault_folder)
    session.status = failed(result.findings)
    counts = f"{counted(result.notes, 'note')}, {result.inbox} in the inbox, "
    counts += f"{counted(result.open_failures, 'open failure')}"
    errors = [finding for finding in result.findings if finding.severity == "error"]
    is_open = result.runtimes or result.notes
    repeated, to_review = (
        (repeats(session.whole_vault), urgent(session.vault)) if is_open else ([], 0)
    )
    lines = [
        f"{tilde(result.vault)}: {counts}",
        last_run_line(result.last_run),
        "",
        *runtime_table(result.runtimes),
        *finding_lines(errors[:_SHOWN]),
        tally(result.findings) + (" `akm audit` lists them." if result.findings else ""),
    ]
    lines += (
        [f"Waiting for you: {counted(to_review, 'item')}. See `akm review`."] if to_review else []
    )
    session.reply(
        [*lines, *_repeat_lines(repeated)], result, {"repeats": repeated, "review": to_review}
    )


def _repeat_lines(repeated: list[Repeats]) -> list[str]:
    worst = sorted(repeated, key=lambda each: (each.remedy is None, -each.before))[:_SHOWN]
    rows = [
        (gist.shorten(each.text, 50), each.runtime, each.before, each.after, each.link)
        for each in worst
    ]
    advice = (
        ["`akm corrections list` has each remedy."] if any(each.remedy for each in worst) else []
    )
    return (
        [
            "",
            *table(("Had to be repeated", "Runtime", "Before", "Since the fix", "Why"), rows),
            *advice,
        ]
        if rows
        else []
    )
