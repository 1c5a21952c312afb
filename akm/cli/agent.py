"""The restricted door. `--allow` lets a runtime run these outside its sandbox."""

import copy
from importlib import import_module

import click

from akm.cli.session import Session, common_options, pass_session

# An option is refused here until it is listed: none of these reads or writes outside the vault,
# or starts a program.
ALLOWED = {
    "brief": {"project", "shared", "hook"},
    "search": {"query", "layer", "tag", "project", "limit", "everything"},
    "show": {"note"},
    "route": {"text", "as_", "title", "description", "project", "source", "compiled_from"}
    | {"into", "supersedes", "pin"},
    "validate": {"fix", "strict"},
    "learn": {"text", "cause", "target", "note", "evidence"},
}
_SHARED = {"vault", "json", "dry_run", "yes"}


class _Door(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(ALLOWED)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in ALLOWED:
            return None
        return _narrowed(import_module(f"akm.cli.{cmd_name}").command, ALLOWED[cmd_name] | _SHARED)


def _narrowed(full: click.Command, allowed: set[str]) -> click.Command:
    narrow = copy.copy(full)
    narrow.params = [parameter for parameter in full.params if parameter.name in allowed]
    narrow.help = (full.help or "").partition("\n\n")[0]  # the examples use other options
    if isinstance(narrow, click.Group):
        narrow.commands = {name: _narrowed(each, allowed) for name, each in narrow.commands.items()}
    return narrow


@click.group("agent", cls=_Door)
@common_options
@pass_session
def command(session: Session) -> None:
    """The commands for agents, on registered vaults only.

    \b
    akm agent brief
    akm agent route --as preference 'Use metric units.'
    """
    session.restricted = True
