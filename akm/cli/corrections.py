from collections.abc import Iterator

import click

from akm.adapters.vaults import runtimes_of
from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.display import finding_lines, style
from akm.learnback import corrections
from akm.learnback.scanning import DAYS, scan
from akm.operations.route import routed_lines
from akm.routing.request import Request


@click.group("corrections")
@common_options
def command() -> None:
    """See what you have had to tell your agents, and keep what should last.

    \b
    akm corrections scan --since 30
    akm corrections list
    akm corrections keep 3fa9c2d1 --as preference
    """


@command.command("list")
@common_options
@pass_session
def list_command(session: Session) -> None:
    """List the corrections that nobody saved, and those that had to be repeated."""
    found = corrections.waiting(session.vault)
    session.reply(_lines(found), {"corrections": found})


@command.command("scan")
@click.argument("names", metavar="[RUNTIME]...", nargs=-1)
@click.option(
    "--since",
    type=click.IntRange(0, 36500),
    default=DAYS,
    show_default=True,
    metavar="DAYS",
    help="How far back.",
)
@common_options
@pass_session
def scan_command(session: Session, names: tuple[str, ...], since: int) -> None:
    """Read the runtimes' transcripts for what you have said more than once."""
    vault = session.whole_vault
    findings = scan(vault, runtimes_of(vault, names), since)
    found = [each for each in corrections.waiting(session.vault) if each.count > 1 or each.link]
    session.reply(
        [*_lines(found), *finding_lines(findings)], {"corrections": found, "findings": findings}
    )


@command.command("keep")
@click.argument("name", metavar="ID")
@click.option("--as", "as_", metavar="TYPE", help="Default: preference.")
@click.option("--project", metavar="NAME", help="Keep it for this project alone.")
@click.option("--text", default="", help="Save it in these words instead.")
@writing_options
@pass_session
def keep_command(
    session: Session, name: str, as_: str | None, project: str | None, text: str
) -> None:
    """Save one in the vault, as you said it."""
    routed, receipt = corrections.keep(
        session.vault, name, Request(text, as_=as_, project=project), session.consent
    )
    session.reply(routed_lines(routed), routed, receipt=receipt)


@command.command("dismiss")
@click.argument("name", metavar="ID")
@writing_options
@pass_session
def dismiss_command(session: Session, name: str) -> None:
    """Never list this one again."""
    corrections.dismiss(session.vault, name, session.consent)
    line = "Dry run: nothing was changed." if session.dry_run else f"Dismissed {name}"
    session.reply([line], {"id": name, "dry_run": session.dry_run})


def _lines(found: list[corrections.Correction]) -> Iterator[str]:
    for each in found:
        yield f"{each.id}  {style(each.text, bold=True)}"
        where = ", ".join([*each.runtimes, *filter(None, [each.project])])
        yield f"          {'once' if each.count == 1 else f'{each.count} times'}, last on {each.last} ({where})"
        if each.known:
            yield f"          {each.known} says it already" + (
                f", but {each.remedy}" if each.remedy else ""
            )
    yield (
        "Settle one with `akm corrections keep ID` or `dismiss ID`."
        if found
        else "No correction waits."
    )
