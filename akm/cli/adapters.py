from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from akm.adapters.block import marked
from akm.adapters.install import Options, install
from akm.adapters.ledger import Ledger
from akm.adapters.skills import remove_skills
from akm.adapters.status import AdapterChange, AdapterReport, Target, known_targets, status_of
from akm.adapters.uninstall import restore_replaced, uninstall
from akm.adapters.wording import wording_for
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, real
from akm.changes.transaction import transact
from akm.cli.mcp import require_sdk
from akm.cli.session import FOLDER, Session, common_options, pass_session, writing_options
from akm.config import tilde
from akm.display import counted, finding_lines, instance_label, table
from akm.drift import schedule
from akm.findings import failed
from akm.runtimes.registry import select

_runtimes = click.argument("names", metavar="[RUNTIME]...", nargs=-1)
_folder = click.option(
    "--project-dir", "folder", type=FOLDER, metavar="DIR", help="In this project, not globally."
)
_project = click.option("--project", metavar="NAME", help="Tie it to this project's context.")
_shared = click.option(
    "--shared/--no-shared", default=None, help="All its chats are groups, or none is."
)


@click.group("adapters")
@common_options
def command() -> None:
    """Point each runtime at the vault.

    \b
    akm adapters install --allow
    akm adapters install codex --project-dir . --project shop
    akm adapters status
    """


@command.command("install")
@_runtimes
@_folder
@_project
@_shared
@click.option("--allow", is_flag=True, help="Let it run `akm agent` and edit the vault's notes.")
@click.option(
    "--hook", is_flag=True, help="Give each session the brief, and each prompt what it needs."
)
@click.option("--mcp", is_flag=True, help="Register akm's MCP server.")
@click.option("--keep-snippet", is_flag=True, help="Leave a pasted AKM snippet in place.")
@writing_options
@pass_session
def install_command(session: Session, /, names: tuple[str, ...], **options: Any) -> None:
    """Write one marked block where each runtime reads it."""
    if options["mcp"]:
        require_sdk()
    result, receipt = install(session.whole_vault, names, Options(**options), session.consent)
    session.status = failed(result.findings)
    others = sorted(set(receipt.changed) - {report.path for report in result.runtimes})
    also = [f"Settings: {', '.join(map(tilde, others))}"] if others else []
    session.reply(
        [*_table(result.runtimes), *also, *finding_lines(result.findings)], result, receipt=receipt
    )


@command.command("uninstall")
@_runtimes
@_folder
@click.option("--all", "everything", is_flag=True, help="Projects, skills and the schedule too.")
@click.option(
    "--restore/--no-restore", default=True, help="With --all: put back what akm replaced."
)
@writing_options
@pass_session
def uninstall_command(
    session: Session, names: tuple[str, ...], folder: Path | None, everything: bool, restore: bool
) -> None:
    """Remove all that install added. The vault and the backups stay."""

    def plan(changes: ChangeSet) -> AdapterChange:
        result = uninstall(changes, session.config, names, folder, everything=everything)
        if everything:
            remove_skills(changes, select(session.config, names))
        if everything and restore and not names:
            restore_replaced(changes)
        return result

    result, receipt = transact(plan, session.consent)
    if everything and not names:
        schedule.remove(None, session.consent)
    lines = (
        [f"Took akm out of {counted(len(receipt.changed), 'file')}."] if not receipt.dry_run else []
    )
    session.reply([*lines, *finding_lines(result.findings)], result, receipt=receipt)


@command.command("status")
@_runtimes
@_folder
@common_options
@pass_session
def status_command(session: Session, names: tuple[str, ...], folder: Path | None) -> None:
    """Show whether each block is installed, loads, and can write."""
    files = DISK
    ledger = Ledger.load(files)
    in_folder = (
        [Target(runtime, real(folder)) for runtime in select(session.config, names)]
        if folder
        else []
    )
    reports = [
        status_of(t, files, ledger).report()
        for t in in_folder or known_targets(session.config, ledger, names)
    ]
    session.reply(_table(reports) if reports else ["No runtime was found."], {"runtimes": reports})


@command.command("print")
@_runtimes
@_folder
@_project
@_shared
@common_options
@pass_session
def print_command(
    session: Session,
    names: tuple[str, ...],
    folder: Path | None,
    project: str | None,
    shared: bool | None,
) -> None:
    """Print the block, for a subagent's brief."""
    wording = wording_for(
        session.whole_vault, portable=bool(folder), project=project, shared=bool(shared)
    )
    runtimes = select(session.config, names) if names else []
    blocks = [
        {"runtime": r.name, "instance": r.instance, "block": marked(wording.body(r))}
        for r in runtimes
    ]
    block = marked(wording.body(next(iter(runtimes), None)))
    session.reply([block], {"block": block, "runtimes": blocks})


def _table(reports: list[AdapterReport]) -> Iterator[str]:
    rows = [
        (
            instance_label(r.runtime, r.instance),
            r.installed,
            r.loads if r.installed else None,
            r.can_write if r.installed else None,
            r.root and tilde(r.root),
            r.path and tilde(r.path),
        )
        for r in reports
    ]
    return table(("Runtime", "Installed", "Loads", "Can write", "Root", "File"), rows)
