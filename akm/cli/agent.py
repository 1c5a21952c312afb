"""The restricted door. `--allow` lets a runtime run these outside its sandbox."""

import click

from akm import operations
from akm.cli.operations import command_for
from akm.cli.session import Session, common_options, pass_session
from akm.parameters import Callers


class _Door(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(operations.NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return command_for(cmd_name, Callers.AGENT) if cmd_name in operations.NAMES else None


@click.group("agent", cls=_Door)
@common_options
@pass_session
def command(session: Session) -> None:
    """The commands for agents, on registered vaults only.

    \b
    akm agent brief
    akm agent route --as preference 'Use metric units.'
    """
    session.who = Callers.AGENT
