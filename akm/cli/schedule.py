import click

from akm.changes.transaction import Receipt
from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.config import env_path, tilde
from akm.display import finding_lines, last_run_line
from akm.drift import schedule
from akm.findings import failed

_with = click.option(
    "--with",
    "scheduler",
    type=click.Choice(list(schedule.SCHEDULERS)),
    help="Default: the best at hand.",
)


@click.group("schedule")
@common_options
def command() -> None:
    """Audit every day, with the system's own scheduler.

    \b
    akm schedule install --sync
    akm schedule status
    """


@command.command("install")
@_with
@click.option("--sync", is_flag=True, help="Sync first.")
@click.option("--import", "import_", is_flag=True, help="Stage new native memory in the inbox.")
@click.option("--corrections", is_flag=True, help="Scan new transcripts for repeated corrections.")
@click.option(
    "--blind-test", is_flag=True, help="Run the blind test monthly. It spends model usage."
)
@writing_options
@pass_session
def install_command(
    session: Session,
    scheduler: str | None,
    sync: bool,
    import_: bool,
    corrections: bool,
    blind_test: bool,
) -> None:
    """Install the daily job, or replace it."""
    vault = session.whole_vault.root if session.vault_folder or env_path("AKM_VAULT") else None
    wanted = {"sync": sync, "import": import_, "corrections": corrections, "blind-test": blind_test}
    _reply(
        session,
        schedule.install(
            scheduler, [name for name in wanted if wanted[name]], vault, session.consent
        ),
    )


@command.command("remove")
@_with
@writing_options
@pass_session
def remove_command(session: Session, scheduler: str | None) -> None:
    """Remove the daily job."""
    _reply(session, schedule.remove(scheduler, session.consent))


@command.command("status")
@_with
@common_options
@pass_session
def status_command(session: Session, scheduler: str | None) -> None:
    """Show the last real run, and its result."""
    _reply(session, None, scheduler)


def _reply(session: Session, receipt: Receipt | None, scheduler: str | None = None) -> None:
    state = schedule.status(scheduler)
    session.status = receipt is None and failed(state.findings)
    extras = f", with {' and '.join(state.extras)}" if state.extras else ""
    extras += f", for {tilde(state.vault)}" if state.vault else ""
    first = (
        f"Scheduled daily with {state.scheduler}{extras}."
        if state.installed
        else "Nothing is scheduled."
    )
    session.reply(
        [first, last_run_line(state.last_run), *finding_lines(state.findings)],
        state,
        receipt=receipt,
    )
