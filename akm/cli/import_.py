from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import click

from akm.changes.transaction import Consent, Receipt
from akm.cli.session import Session, pass_session, writing_options
from akm.display import finding_lines, table
from akm.errors import AkmError, RefusedError
from akm.importing.asking import subjects_to_ask_about
from akm.importing.choices import Choices
from akm.importing.importing import (
    Source,
    import_from,
    read_in_place,
    source_named,
)
from akm.importing.plan import Plan
from akm.routing.ask import Asker
from akm.routing.standing import parse_audience
from akm.text import gist
from akm.vault.foreign import is_foreign

_LISTED = 60


@click.command("import")
@click.argument("names", metavar="[RUNTIME... | DIR]", nargs=-1)
@click.option(
    "--leave-pointers", is_flag=True, help="Replace what is filed with a pointer, after a backup."
)
@click.option(
    "--archive-logs", is_flag=True, help="Move daily logs older than two weeks to 10-sources/."
)
@click.option(
    "--keep-native",
    metavar="ID",
    multiple=True,
    help="Leave this entry of the plan where it is, for good.",
)
@click.option(
    "--take", metavar="ID", multiple=True, help="Import this entry, which the plan would leave."
)
@click.option(
    "--ask",
    metavar="RUNTIME",
    help="Have this runtime settle the unsure ones, and write titles and cues.",
)
@click.option(
    "--map",
    "mapped",
    metavar="FOLDER=LAYER",
    multiple=True,
    help="The layer for one of DIR's folders.",
)
@click.option("--in-place", is_flag=True, help="Copy nothing: search and recall DIR where it is.")
@click.option("--audience", metavar="WHO", help="Who may hear it all: mine, open, or instances.")
@click.option("--approve", is_flag=True, help="Take it all as your own word.")
@writing_options
@pass_session
def command(
    session: Session,
    names: tuple[str, ...],
    leave_pointers: bool,
    archive_logs: bool,
    keep_native: tuple[str, ...],
    take: tuple[str, ...],
    ask: str | None,
    mapped: tuple[str, ...],
    in_place: bool,
    audience: str | None,
    approve: bool,
) -> None:
    """Bring in what the runtimes know, or a folder of notes.

    \b
    akm import --dry-run                 the plan, for every runtime
    akm import hermes --leave-pointers
    akm import ~/Obsidian
    """
    vault = session.whole_vault
    source, asker = source_named(vault, names), Asker(vault, ask, describing=True) if ask else None
    if mapped and (in_place or not source.folder):
        raise click.UsageError("--map is for a folder of notes that is copied.")
    if (audience or approve) and not session.is_person:
        raise RefusedError(
            "user-only", "Only the user gives --audience or --approve. Leave it out."
        )
    if audience and in_place:
        raise click.UsageError("--audience is for what is copied.")
    choices = Choices(
        keep_native, take, audience=audience and parse_audience(audience), approve=approve
    )
    if in_place:
        _read_in_place(session, source, approve=approve)
        return
    if asker:
        asker.prepare(subjects_to_ask_about(vault, source, choices))
        if asker.failure:
            session.warn(f"{asker.failure}. The unsure entries go to the inbox.")

    def run(consent: Consent) -> tuple[Plan, Receipt]:
        return import_from(
            vault,
            source,
            choices,
            consent,
            asker=asker,
            leave_pointers=leave_pointers,
            logs=archive_logs,
            mapped=mapped,
        )

    consent, shown = session.consent, False
    if session.interactive and not session.yes and not session.dry_run:  # the plan, not a long diff
        plan, receipt = run(Consent(dry_run=True))
        session.warn("\n".join(_lines(plan)))
        if receipt.changed and not click.confirm("Go ahead?", err=True):
            raise AkmError(
                "declined",
                "Nothing was changed. Adjust the plan with --keep-native ID or --take ID.",
            )
        consent, shown = replace(consent, yes=True), True
    plan, receipt = run(consent)
    lines = [] if shown else list(_lines(plan))
    if receipt.change and source.runtimes and not leave_pointers:
        lines.append("The originals stay. --leave-pointers replaces them.")
    session.reply(lines, plan, {"counts": plan.counts, "layers": plan.layers}, receipt=receipt)


def _read_in_place(session: Session, source: Source, *, approve: bool) -> None:
    plan, receipt = read_in_place(session.whole_vault, source, session.consent, approve=approve)
    lines = ["Its notes are searched and recalled where they are."]
    if source.folder and is_foreign(source.folder.root) and not approve:
        lines.append(
            "They are a repository's files, so sessions are told their names and not their words. "
            "If they are yours, run this again with --approve."
        )
    session.reply(lines, plan, {"counts": {}, "layers": {}}, receipt=receipt)


def _lines(plan: Plan) -> Iterator[str]:
    quiet = (
        "it was imported before",
        "it is template text",
        "it is the day's chatter",
        "it is empty",
    )
    listed = [line for line in plan.entries if line.reason not in quiet]
    rows = [
        (
            line.id,
            line.layer if line.outcome == "filed" else line.outcome,
            ("pin" if line.pinned else ""),
            gist.shorten(line.gist, 50),
            line.reason or "",
        )
        for line in listed[:_LISTED]
    ]
    yield from table(("ID", "Goes to", "", "Entry", ""), rows) if rows else ()
    if len(listed) > _LISTED:
        yield f"… and {len(listed) - _LISTED:,} more; --json has them all"
    by_id = {line.id: line for line in plan.entries}
    for pair in plan.disagreements:
        yield "These seem to disagree, and wait in the inbox:"
        yield from (f"  {by_id[key].gist}  ({by_id[key].origin})" for key in pair)
    yield from finding_lines(plan.findings)
    for reason, count in Counter(
        line.reason for line in plan.entries if line.reason in quiet
    ).items():
        yield f"Skipped, because {reason}: {count}"
    for each in (each for each in plan.sessions if each.before):
        yield (
            f"{each.runtime} starts with {each.before} entries of your profile; afterwards with {each.after}, "
            f"{each.by_brief} of them in the brief."
        )
    yield from (
        f"No longer fits the brief, and is still recalled: {gist.shorten(text, 80)}"
        for text in plan.displaced
    )
    yield plan.summary()
    yield from plan.held_back()
