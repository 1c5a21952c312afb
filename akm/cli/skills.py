import click

from akm.adapters.skills import sync_skills
from akm.cli.session import Session, common_options, pass_session, writing_options
from akm.display import finding_lines, table
from akm.findings import report


@click.group("skills")
@common_options
def command() -> None:
    """Offer reviewed procedures to the runtimes as skills.

    \b
    akm skills sync
    akm skills sync --tag work --runtime hermes:work
    """


@command.command("sync")
@click.argument("notes", metavar="[NOTE]...", nargs=-1)
@click.option("--tag", help="Only procedures with this tag.")
@click.option(
    "--runtime",
    "--profile",
    "names",
    metavar="RUNTIME",
    multiple=True,
    help="Only this runtime or profile.",
)
@click.option("--remove", is_flag=True, help="Take these off the list.")
@writing_options
@pass_session
def sync_command(
    session: Session, notes: tuple[str, ...], tag: str | None, names: tuple[str, ...], remove: bool
) -> None:
    """Write a skill for each: a name, a description, and the path of its note."""
    synced, receipt = sync_skills(
        session.whole_vault, notes, session.consent, tag=tag, names=names, remove=remove
    )
    findings = [
        report(
            "skill-collision",
            f"another skill has the name that {t.note} would get",
            t.path,
            runtime=t.runtime,
            fix=f"akm mv '{t.note}' NEW_NAME",
        )
        for t in synced
        if t.action == "collision"
    ]
    rows = [(skill.runtime, skill.action, skill.note) for skill in synced]
    lines = (
        table(("Runtime", "Skill", "Procedure"), rows)
        if rows
        else ["No procedure is reviewed yet; see `akm verify`."]
    )
    session.reply(
        [*lines, *finding_lines(findings)],
        {"skills": synced, "findings": findings},
        receipt=receipt,
    )
