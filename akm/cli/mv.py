import click

from akm.adapters.skills import follow_moves, is_synced
from akm.cli.session import Session, pass_session, writing_options
from akm.routing.move import move
from akm.routing.move import unpin as take_pin


@click.command("mv")
@click.argument("note")
@click.argument("name", metavar="[NEW_NAME]", required=False)
@click.option("--as", "as_", metavar="LAYER|TYPE", help="Refile it; the router learns from this.")
@click.option("--pin", is_flag=True, help="Add a pointer that every session reads.")
@click.option("--unpin", is_flag=True, help="Take its pointer away. The note stays.")
@writing_options
@pass_session
def command(
    session: Session, note: str, name: str | None, as_: str | None, pin: bool, unpin: bool
) -> None:
    """Rename, refile or pin a note, and mend every link to it.

    \b
    akm mv deploy-notes release-checklist
    akm mv release-checklist --as checklist
    """
    vault = session.vault
    follow = follow_moves if is_synced(vault, note) else None
    if unpin and (name or as_ or pin):
        raise click.UsageError("--unpin goes alone.")
    if unpin:
        moved, receipt = take_pin(vault, note, session.consent)
    else:
        moved, receipt = move(
            vault, note, session.consent, name=name, as_=as_, pin=pin, follow=follow
        )
    place = moved.path + (f"#^{moved.item}" if moved.item else "")
    session.reply(
        [f"Now in {place}", *(f"  {line}" for line in moved.advice)], moved, receipt=receipt
    )
