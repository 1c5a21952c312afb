from pathlib import Path

import click

from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.config import tilde
from akm.display import table
from akm.routing.ties import projects, tie, untie


@click.group("project")
@common_options
def command() -> None:
    """See the projects, and say which folder is which.

    \b
    akm project tie shop ~/code/webshop
    akm project untie ~/code/webshop
    akm project list
    """


@command.command("list")
@common_options
@pass_session
def list_command(session: Session) -> None:
    """List the projects that the vault knows."""
    found = projects(session.whole_vault)
    rows = [
        (each.name, ", ".join(dict.fromkeys([*map(tilde, each.folders), *each.repositories])))
        for each in found
    ]
    session.reply(
        table(("Project", "Known by"), rows) if rows else ["There is no project yet."],
        {"projects": found},
    )


@command.command("tie")
@click.argument("name")
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
)
@writing_options
@pass_session
def tie_command(session: Session, name: str, folder: Path) -> None:
    """Make a folder, with its worktrees and clones, belong to a project."""
    if not name.strip():
        raise click.UsageError("The project needs a name.")
    receipt = tie(session.whole_vault, name, folder, session.consent)
    session.reply(
        [f"{tilde(folder)} is the project {name}."],
        {"name": name, "folder": str(folder)},
        receipt=receipt,
    )


@command.command("untie")
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
)
@writing_options
@pass_session
def untie_command(session: Session, folder: Path) -> None:
    """Take a folder, with its worktrees and clones, from its project. The notes stay."""
    names, receipt = untie(session.whole_vault, folder, session.consent)
    session.reply(
        [f"{tilde(folder)} no longer belongs to {' or '.join(names)}."],
        {"projects": names, "folder": str(folder)},
        receipt=receipt,
    )
