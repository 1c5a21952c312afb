import click

from akm.cli.session import Session, common_options, pass_session
from akm.cli.terminal import style
from akm.search.show import show


@click.command("show")
@click.argument("note")
@common_options
@pass_session
def command(session: Session, note: str) -> None:
    """Print a note or one section, with its backlinks.

    \b
    akm show release-checklist
    akm show "release-checklist#Verification"
    """
    shown = show(session.vault, note)
    links = [f"  {link.path}:{link.line}" for link in shown.backlinks]
    head = style(f"{shown.path}:{shown.line}", bold=True)
    session.reply(
        [head, shown.text.rstrip("\n"), *(["", "Linked from:"] if links else []), *links], shown
    )
