from collections.abc import Iterator
from pathlib import Path

import click

from akm.cli.session import Session, folder_options, pass_session, writing_options
from akm.config import tilde
from akm.diagnosis.concerns import Concern
from akm.diagnosis.doctor import apply, examine, second_opinion
from akm.diagnosis.pages import write_doctor
from akm.display import style
from akm.errors import AkmError
from akm.findings import failed
from akm.runtimes.registry import askable, select_some
from akm.text import gist


@click.command("doctor")
@click.argument("name", metavar="[RUNTIME]", required=False)
@folder_options
@click.option(
    "--apply", "candidate", metavar="ID", help="Make one candidate's edit, once approved."
)
@click.option("--ask", metavar="RUNTIME", help="Add that model's reading, for conflicts.")
@click.option("--all", "weak_too", is_flag=True, help="Weak suspicions too.")
@writing_options
@pass_session
def command(
    session: Session,
    name: str | None,
    cwd: Path,
    out: Path | None,
    candidate: str | None,
    ask: str | None,
    weak_too: bool,
) -> None:
    """Find conflicting, repeated, stale and misplaced instructions.

    \b
    akm doctor claude-code
    akm doctor --apply 3fa9c1d2
    """
    runtimes, vault = select_some(session.config, name), session.vault_if_any
    if candidate:
        receipt = apply(candidate, runtimes, cwd, vault, session.consent)
        session.reply(
            [f"Changed {tilde(path)}" for path in receipt.changed if not receipt.dry_run],
            {"applied": candidate},
            receipt=receipt,
        )
        return
    concerns, asked = (
        examine(runtimes, cwd, vault, weak_too=weak_too),
        askable(ask) if ask else None,
    )
    if asked:
        try:
            opinion = second_opinion(runtimes, cwd, vault, asked)
            known = {concern.id for concern in concerns}
            concerns += {c.id: c for c in opinion if c.id not in known}.values()
        except AkmError as error:
            session.warn(f"{error.message}. These are the rules' findings alone.")
    files = write_doctor(out, cwd, concerns)
    session.status = failed(concerns)
    lines = [line for concern in concerns for line in _lines(concern)] or ["Nothing was found."]
    session.reply([*lines, f"Wrote {tilde(files[0])}"], {"findings": concerns, "files": files})


def _lines(concern: Concern) -> Iterator[str]:
    yield f"{style(concern.code, bold=True)} ({concern.disposition}): {concern.message}"
    yield from (
        f"    {tilde(q.path)}:{q.line}: {gist.shorten(q.text, 100)}" for q in concern.quotes
    )
    if concern.fix:
        yield style(f"    fix: {concern.fix}", dim=True)
