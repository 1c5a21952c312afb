import click

from akm.changes.journal import Journal
from akm.cli.session import Session, pass_session, writing_options
from akm.display import counted, table
from akm.errors import AkmError, RefusedError
from akm.replies import harmless
from akm.store import records
from akm.vault.undo import PastChange, history, undo


@click.command("undo")
@click.argument("change", metavar="[ID]", required=False)
@click.option("--list", "listing", is_flag=True, help="Show the changes that can be undone.")
@writing_options
@pass_session
def command(session: Session, change: str | None, listing: bool) -> None:
    """Take back one change, and keep what others added since.

    \b
    akm undo --list
    akm undo 20260105-101500-3fa9c1
    """
    vault = session.whole_vault
    if listing:
        past = history(vault)
        rows = [(each.change, "undone" if each.undone else "", each.summary) for each in past[:30]]
        session.reply(table(("ID", "", "Change"), rows), {"changes": past})
        return
    change = change or _confirmed_latest(session, history(vault))
    record = None if session.is_person else Journal.of_machine().find(change)
    deciding = (records.guards(vault.root).path, records.known_vaults().path)
    if record and any(patch.path in deciding for patch in record.patches):
        raise RefusedError(
            "user-only",
            "That change decided on a guard. Ask the user to undo it in a terminal of their own.",
        )
    receipt = undo(vault, change, session.consent)
    done = (
        [f"Took back {change}: {counted(len(receipt.changed), 'file')}."]
        if not receipt.dry_run
        else []
    )
    session.reply(done, {"undone": change}, receipt=receipt)


def _confirmed_latest(session: Session, past: list[PastChange]) -> str:
    """With several agents writing, the latest change may well be someone else's."""
    if not session.interactive:
        raise AkmError(
            "approval-required",
            "Others may have written since, so name the change: `akm undo ID`. See `akm undo --list`.",
        )
    latest = next((each for each in past if not each.undone and not each.undoes), None)
    if latest is None:
        raise AkmError("change-not-found", "There is no change to take back.")
    if not click.confirm(harmless(f'Take back "{latest.summary}", from {latest.time}?'), err=True):
        raise AkmError("declined", "Nothing was changed.")
    return latest.change
