from collections.abc import Iterator
from pathlib import Path

import click

from akm.cli.session import (
    TAKES_TEXT,
    Session,
    common_options,
    cwd_option,
    not_an_option,
    pass_session,
)
from akm.config import tilde
from akm.diagnosis.why import Explanation, why
from akm.display import instance_label, style
from akm.runtimes.registry import select_some
from akm.text import gist


@click.command("why", context_settings=TAKES_TEXT)
@click.argument("text", callback=not_an_option)
@click.argument("name", metavar="[RUNTIME]", required=False)
@cwd_option
@common_options
@pass_session
def command(session: Session, text: str, name: str | None, cwd: Path) -> None:
    """Find out why a rule is being ignored.

    \b
    akm why "Always answer in Korean."
    """
    vault = session.vault_if_any
    answers = [why(text, runtime, cwd, vault) for runtime in select_some(session.config, name)]
    session.reply((line for answer in answers for line in _lines(answer)), {"runtimes": answers})


def _lines(answer: Explanation) -> Iterator[str]:
    yield f"{style(instance_label(answer.runtime, answer.instance), bold=True)}: {answer.reason}"
    yield from (
        f"    {tilde(q.path)}:{q.line}: {gist.shorten(q.text, 100)}" for q in answer.places[:4]
    )
    yield f"    next: {answer.step}"
