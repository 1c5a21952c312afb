import json
import sys
from pathlib import Path

import click

from akm.cli.session import Session, common_options, pass_session
from akm.replies import harmless
from akm.search.brief import brief
from akm.state import project_of


@click.command("brief")
@click.option("--project", metavar="NAME", help="Default: the one that this folder is tied to.")
@click.option("--shared", is_flag=True, help="Leave out personal context, for a group chat.")
@click.option(
    "--hook", metavar="RUNTIME", help="Read that runtime's hook event, and answer in its format."
)
@common_options
@pass_session
def command(session: Session, project: str | None, shared: bool, hook: str | None) -> None:
    """Print what a session must know at its start.

    \b
    akm brief
    akm brief --project shop --shared
    """
    result = brief(session.vault, project=project or project_of(Path.cwd()), shared=shared)
    if hook and not session.json:
        click.echo(_for_hook(hook, harmless(result.text)))
    else:
        session.reply([result.text.rstrip("\n")], result)


def _for_hook(name: str, text: str) -> str:
    from akm.runtimes.registry import select_one

    try:
        event = dict(json.loads("{}" if sys.stdin.isatty() else sys.stdin.buffer.read()))
    except (ValueError, TypeError):
        event = {}
    return select_one(name).hook_reply(event, text)
