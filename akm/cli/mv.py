import click

from akm.adapters.skills import follow_moves, is_synced
from akm.cli.session import Session, pass_session, writing_options
from akm.routing.move import move
from akm.routing.move import unpin as take_pin
from akm.routing.regroup import Wish, regroup
from akm.routing.request import TOPIC_HELP


@click.command("mv")
@click.argument("note")
@click.argument("name", metavar="[NEW_NAME]", required=False)
@click.option("--as", "as_", metavar="LAYER|TYPE", help="Refile it; the router learns from this.")
@click.option("--pin", is_flag=True, help="Add a pointer that every session reads.")
@click.option("--unpin", is_flag=True, help="Take its pointer away. The note stays.")
@click.option("--project", metavar="NAME", help="Keep it for this project.")
@click.option("--global", "global_", is_flag=True, help="Keep it for all projects.")
@click.option("--audience", metavar="WHO", help="Who may hear it: mine, open, or instances.")
@click.option("--approve", is_flag=True, help="Take an agent's or an outside note as your word.")
@click.option("--topic", metavar="TEXT", help=TOPIC_HELP)
@writing_options
@pass_session
def command(
    session: Session,
    note: str,
    name: str | None,
    as_: str | None,
    pin: bool,
    unpin: bool,
    project: str | None,
    global_: bool,
    audience: str | None,
    approve: bool,
    topic: str | None,
) -> None:
    """Rename, refile or pin a note, or change whom it is for.

    \b
    akm mv deploy-notes release-checklist
    akm mv release-checklist --as checklist
    akm mv release-checklist --project shop
    akm mv 20-knowledge/recipes --audience open
    """
    if global_ and project is not None:
        raise click.UsageError("Give --project or --global, not both.")
    if project is not None and not project.strip():
        raise click.UsageError("--project needs a name. --global keeps a note for all projects.")
    vault, consent = session.vault, session.consent
    wish = Wish("" if global_ else project, audience, approve, topic)
    is_refiled = bool(name or as_ or pin)
    if [is_refiled, unpin, wish != Wish()].count(True) > 1:
        raise click.UsageError(
            "Do one at a time: rename, refile or pin it; --unpin it; or change whom it is for."
        )
    if unpin:
        moved, receipt = take_pin(vault, note, consent)
    elif wish != Wish():
        moved, receipt = regroup(vault, note, wish, consent, follow_moves)
    else:
        follow = follow_moves if is_synced(vault, note) else None
        moved, receipt = move(vault, note, consent, name=name, as_=as_, pin=pin, follow=follow)
    place = moved.path + (f"#^{moved.item}" if moved.item else "")
    session.reply(
        [f"Now in {place}", *(f"  {line}" for line in moved.advice)], moved, receipt=receipt
    )
