from pathlib import Path
from typing import Any

import click

from akm.cli.session import FOLDER, F, Session, pass_session, writing_options
from akm.display import finding_lines, style
from akm.findings import failed
from akm.setup.setup import PARTS, SetUp, Wishes, set_up
from akm.vault.settings import LANGUAGES


def _declinable(function: F) -> F:
    for part in reversed(PARTS):
        function = click.option(f"--no-{part}", is_flag=True, help=f"Leave out the {part}.")(
            function
        )
    return function


@click.command("setup")
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option(
    "--lang",
    "language",
    type=click.Choice(LANGUAGES),
    help="Of a new vault's rules, and of the block.",
)
@click.option("--leave-pointers", is_flag=True, help="Replace what is imported with pointers.")
@click.option(
    "--corrections",
    is_flag=True,
    help="Also read your transcripts for what you had to repeat, now and daily.",
)
@_declinable
@writing_options
@pass_session
def command(
    session: Session,
    /,
    folder: Path | None,
    language: str | None,
    leave_pointers: bool,
    corrections: bool,
    **declined: Any,
) -> None:
    """Set everything up: a vault, every runtime, and what they know.

    \b
    akm setup
    akm setup --lang ko --no-schedule
    """
    parts = [part for part in PARTS if declined[f"no_{part}"]]
    result = set_up(
        session.config,
        Wishes(folder or session.vault_folder, language, parts, leave_pointers, corrections),
        session.consent,
    )
    session.status = failed(result.findings)
    session.reply(_lines(result, dry_run=session.dry_run), result, {"dry_run": session.dry_run})


def _lines(result: SetUp, *, dry_run: bool) -> list[str]:
    lines = result.steps or ["Everything is set up already."]
    if dry_run:
        return [*lines, *finding_lines(result.findings), "Dry run: nothing was changed."]
    left = (
        ["", "What is left for you:", *finding_lines(result.findings)]
        if result.findings
        else ["", "The check found nothing."]
    )
    scheduled = ["akm schedule remove" for step in result.steps if step.startswith("schedule:")]
    undo = "; ".join([*scheduled, *(f"akm undo {change}" for change in reversed(result.changes))])
    back = (
        f"To take akm out again and keep the vault: akm adapters uninstall "
        f"--all\nTo take it all back: {undo}"
    )
    if undo and not any(step.startswith("corrections:") for step in result.steps):
        left.append(
            "akm can read your transcripts for what you have had to repeat: akm corrections scan"
        )
    return [*lines, *left, *([style(back, dim=True)] if undo else [])]
