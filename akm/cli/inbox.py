from collections.abc import Iterator

import click

from akm.cli.choosing import ask_for_key, chosen
from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.display import table
from akm.routing.ask import Asker
from akm.routing.decide import Decision
from akm.routing.inbox import Waiting, inbox, triage
from akm.routing.kinds import parse_kind


@click.group("inbox", invoke_without_command=True)
@common_options
@pass_session
def command(session: Session) -> None:
    """List what waits to be classified.

    \b
    akm inbox
    akm inbox triage --ask claude-code
    """
    if click.get_current_context().invoked_subcommand is None:
        items = inbox(session.vault)
        session.reply(_lines(items), {"items": items})


@command.command("triage")
@click.option("--ask", metavar="RUNTIME", help="Put the unsure ones to this runtime, in one call.")
@writing_options
@pass_session
def triage_command(session: Session, ask: str | None) -> None:
    """One key for each at a terminal; unattended, file what is certain."""
    vault = session.vault
    asker = Asker(vault, ask) if ask else None
    choose = _choose if session.interactive and not session.yes else None
    items, receipt = triage(vault, session.consent, choose=choose, asker=asker)
    if asker and asker.failure:
        session.warn(f"{asker.failure}. The unsure items stay in the inbox.")
    done = [f"{item.path} → {item.filed_in}" for item in items if item.filed_in]
    session.reply(
        [*done, *_lines([i for i in items if not i.filed_in])], {"items": items}, receipt=receipt
    )


def _choose(text: str, guess: Decision) -> Decision | None:
    choice = ask_for_key(text, guess, {"x": "dismiss"})
    return (
        None
        if choice == "dismiss"
        else chosen(parse_kind(choice), text, guess)
        if choice
        else guess
    )


def _lines(items: list[Waiting]) -> Iterator[str]:
    rows = [
        (i.age_days, ", ".join(f"{c.layer} {c.score:.0%}" for c in i.candidates[:2]), i.path)
        for i in items
    ]
    if rows:
        yield from table(("Days", "Best guesses", "Note"), rows)
    yield (
        "Settle them with `akm inbox triage`, or `akm mv NOTE --as TYPE`."
        if rows
        else "The inbox is empty."
    )
