import click

from akm.cli.session import Session, pass_session, writing_options
from akm.findings import failed
from akm.layout import counted, finding_lines
from akm.sync.sync import sync


@click.command("sync")
@click.option("--remote", metavar="URL", help="A private git repository. It is remembered.")
@writing_options
@pass_session
def command(session: Session, remote: str | None) -> None:
    """Share the vault between machines, through git.

    \b
    akm sync --remote git@example.com:me/vault.git
    akm sync
    """
    result, receipt = sync(session.vault, remote, session.consent)
    session.status = failed(result.findings)
    pushed = "yours were pushed" if result.pushed else "nothing was pushed"
    summary = f"{result.remote}: {counted(len(receipt.changed), 'file')} came in, and {pushed}."
    session.reply([*finding_lines(result.findings), summary], result, receipt=receipt)
