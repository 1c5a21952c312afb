import click

from akm.cli.layout import counted, finding_lines, tally
from akm.cli.session import Session, pass_session, writing_options
from akm.findings import failed
from akm.validation.validate import mend, validate


@click.command("validate")
@click.option("--fix", is_flag=True, help="Repair what has one right answer.")
@click.option("--split-index", is_flag=True, help="Give large folders an index of their own.")
@click.option("--accept", metavar="CODE[:PATH]", help="Stop reporting these findings.")
@click.option("--reason", help="Why they are accepted.")
@click.option("--strict", is_flag=True, help="Exit with status 1 on warnings too.")
@writing_options
@pass_session
def command(
    session: Session,
    fix: bool,
    strict: bool,
    split_index: bool = False,
    accept: str | None = None,
    reason: str | None = None,
) -> None:
    """Check the schema, the links, the index and for secrets.

    \b
    akm validate
    akm validate --fix --dry-run
    akm validate --accept link-broken:20-knowledge/ --reason "notes still to write"
    """
    if bool(accept) != bool(reason):
        raise click.UsageError("--accept and --reason go together.")
    vault, receipt, lines = session.vault, None, []
    if fix or split_index or accept:
        accepting = (accept, reason) if accept and reason else None
        receipt = mend(vault, session.consent, fix=fix, split=split_index, accepting=accepting)
        lines = [f"Changed {counted(len(receipt.changed), 'file')}."] if not receipt.dry_run else []
    findings = validate(vault)
    session.status = failed(findings, strict=strict)
    text = [*finding_lines(findings), *lines, tally(findings)]
    session.reply(text, {"findings": findings}, receipt=receipt)
