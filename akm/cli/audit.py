from collections.abc import Iterator

import click

from akm.changes.transaction import Consent, Receipt
from akm.cli.session import Session, pass_session, writing_options
from akm.config import tilde
from akm.display import finding_lines, instance_label, style, table, tally
from akm.drift.audit import Audit, RuntimeHealth, audit
from akm.findings import COLUMNS, failed


@click.command("audit")
@click.option("--fix", is_flag=True, help="Restore blocks, repoint links, replace exact copies.")
@click.option(
    "--record", is_flag=True, help="Keep changed findings, and open Learn Back for errors."
)
@click.option("--strict", is_flag=True, help="Exit with status 1 on warnings too.")
@click.option(
    "--scheduled", is_flag=True, help="As the scheduler runs it: with a heartbeat and its extras."
)
@writing_options
@pass_session
def command(session: Session, fix: bool, record: bool, strict: bool, scheduled: bool) -> None:
    """Check that every runtime still follows the vault.

    \b
    akm audit
    akm audit --fix --dry-run
    """
    if scheduled and not session.dry_run:
        from akm.learnback.nightly import scheduled_run

        result, receipt = scheduled_run(session.config, session.vault_folder)
        _reply(session, result, receipt, strict)
        return
    vault, change = session.whole_vault, None
    if fix:
        from akm.drift.mend import mend
        from akm.learnback.closing import AUDIT, close_mended

        change = mend(vault, session.consent)
        for closed in close_mended(vault, AUDIT, Consent(session.dry_run)):
            session.warn(f"Closed {closed.path}")
    result = audit(vault)
    if record:
        from akm.learnback.nightly import announce
        from akm.learnback.recording import record_audit

        new, recorded = record_audit(vault, result.findings, session.consent)
        change = change if change and change.changed else recorded
        announce(session.config, [] if session.interactive or session.dry_run else new)
    _reply(session, result, change, strict)


def runtime_table(rows: list[RuntimeHealth]) -> Iterator[str]:
    colours = {"ok": "green", "warning": "yellow", "error": "red"}
    cells = [
        (
            instance_label(row.runtime, row.instance)
            + (f" in {tilde(row.project_dir)}" if row.project_dir else ""),
            *(style(state, fg=colours.get(state)) for state in row.checks.values()),
        )
        for row in rows
    ]
    if rows:
        yield from table(
            ("Runtime", *(name.replace("_", " ").capitalize() for name in COLUMNS)), cells
        )
        yield ""


def _reply(session: Session, result: Audit, receipt: Receipt | None, strict: bool) -> None:
    session.status = failed(result.findings, strict=strict)
    text = [
        *runtime_table(result.runtimes),
        *finding_lines(result.findings),
        tally(result.findings),
    ]
    session.reply(text, result, receipt=receipt)
