import click

from akm.adapters.skills import follow_moves, is_synced
from akm.cli.session import Session, pass_session, writing_options
from akm.guards.states import withdrawn_advice
from akm.routing.archive import archive


@click.command("archive")
@click.argument("note")
@writing_options
@pass_session
def command(session: Session, note: str) -> None:
    """Retire a note or one item, with its pointers, to 90-archive/.

    \b
    akm archive old-deploy-steps
    akm archive "user-preferences#^3fa9c1"
    """
    vault = session.vault
    follow = follow_moves if is_synced(vault, note) else None
    address, receipt = archive(vault, note, session.consent, follow)
    session.reply(
        [f"Archived in {address.path}", *withdrawn_advice(vault)],
        {"path": address.path, "item": address.item},
        receipt=receipt,
    )
