from pathlib import Path

import click

from akm.cli.session import Session, common_options, pass_session
from akm.display import finding_lines, tally
from akm.findings import failed, in_order

_KINDS = ("task-contract", "routing-ledger", "instructions", "prompt-assets", "evidence", "okf")


@click.command("check")
@click.argument("kind", type=click.Choice(_KINDS))
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@common_options
@pass_session
def command(session: Session, kind: str, file: Path) -> None:
    """Check a contract, ledger, manifest, evidence file or bundle.

    \b
    akm check task-contract contract.json
    akm check okf ~/bundle
    """
    from akm.public_format.check import (
        check,  # its libraries are slow to import, and --help lists this
    )

    findings = in_order(check(kind, file))
    session.status = failed(findings)
    session.reply([*finding_lines(findings), tally(findings)], {"findings": findings})
