import click

from akm.cli.layout import table
from akm.cli.session import (
    TAKES_TEXT,
    Session,
    common_options,
    not_an_option,
    pass_session,
    writing_options,
)
from akm.findings import CAUSES, Cause
from akm.learnback.closing import learn_close
from akm.learnback.failures import learn_open, open_failures


@click.group("learn")
@common_options
def command() -> None:
    """Record a failure, and close it by mending its cause.

    \b
    akm learn open "The release skipped the migration." --cause procedure --target release
    akm learn list
    akm learn close the-release-skipped-the-migration --evidence "Ran it again; it migrated."
    """


@command.command("open", context_settings=TAKES_TEXT)
@click.argument("text", callback=not_an_option)
@click.option(
    "--cause", type=click.Choice(CAUSES), required=True, help="The layer that must change."
)
@click.option(
    "--target",
    metavar="NOTE",
    help="The note that must change. Needed for procedure and knowledge.",
)
@writing_options
@pass_session
def open_command(session: Session, text: str, cause: Cause, target: str | None) -> None:
    """Write a failure pattern, or add an occurrence to it."""
    failure, receipt = learn_open(session.vault, text, cause, target, session.consent)
    verb = "Opened" if failure.occurrences == 1 else f"Occurrence {failure.occurrences} of"
    lines = [
        f"{verb} {failure.path}",
        f"  It closes once this has changed: {', '.join(failure.targets)}",
    ]
    session.reply(lines, failure, receipt=receipt)


@command.command("list")
@common_options
@pass_session
def list_command(session: Session) -> None:
    """List the failures that are open."""
    failures = open_failures(session.vault)
    rows = [(failure.path, failure.cause, ", ".join(failure.targets)) for failure in failures]
    session.reply(
        table(("Failure", "Cause", "Must change"), rows) if rows else ["No failure is open."],
        {"open": failures},
    )


@command.command("close")
@click.argument("note")
@click.option("--evidence", metavar="TEXT", help="How you know that it is mended.")
@writing_options
@pass_session
def close_command(session: Session, note: str, evidence: str | None) -> None:
    """Close a failure whose cause has changed."""
    closed, receipt = learn_close(session.vault, note, evidence, session.consent)
    session.reply(
        [f"Closed {closed.path}", *(f"  {change}" for change in closed.what_changed)],
        closed,
        receipt=receipt,
    )
