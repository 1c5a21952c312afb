from pathlib import Path

import click

from akm.cli.session import FOLDER, Session, pass_session, writing_options
from akm.display import counted, finding_lines
from akm.exporting.okf import VERSIONS, export
from akm.findings import failed


@click.command("export")
@click.option(
    "--okf", "folder", type=FOLDER, required=True, metavar="DIR", help="Where the bundle goes."
)
@click.option(
    "--personal", is_flag=True, help="With 30-context/users/, and what is kept to an instance."
)
@click.option(
    "--okf-version", "version", type=click.Choice(VERSIONS), default=VERSIONS[0], show_default=True
)
@writing_options
@pass_session
def command(session: Session, folder: Path, personal: bool, version: str) -> None:
    """Write an Open Knowledge Format bundle.

    \b
    akm export --okf ~/bundle
    """
    result, receipt = export(
        session.vault, folder, session.consent, personal=personal, version=version
    )
    session.status = failed(result.findings)
    left_out = ["Notes with a secret were left out."] if failed(result.findings) else []
    lines = [
        *finding_lines(result.findings),
        *left_out,
        f"{counted(result.notes, 'note').capitalize()} in {result.folder}",
    ]
    session.reply(lines, result, receipt=receipt)
