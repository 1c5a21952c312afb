import click

from akm.cli.session import Session, pass_session, writing_options
from akm.display import counted, finding_lines
from akm.findings import failed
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
    vault = session.whole_vault
    result, receipt = sync(vault, remote, session.consent)
    session.status = failed(result.findings)
    pushed = "yours were pushed" if result.pushed else "nothing was pushed"
    summary = f"{result.remote}: {counted(len(receipt.changed), 'file')} came in, and {pushed}."
    gone = [
        path for path in receipt.changed if not receipt.dry_run and not (vault.root / path).exists()
    ]
    removed = [f"Removed or moved on another machine: {', '.join(gone[:10])}"] if gone else []
    session.reply([*finding_lines(result.findings), *removed, summary], result, receipt=receipt)
