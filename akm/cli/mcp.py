from importlib.util import find_spec

import click

from akm.cli.session import Session, common_options, pass_session
from akm.errors import AkmError


@click.command("mcp")
@click.option("--project", metavar="NAME", help="Default: this folder's.")
@click.option("--shared", is_flag=True, help="For group chats: only what you have opened.")
@click.option("--runtime", default="", metavar="RUNTIME", help="The instance that it serves.")
@common_options
@pass_session
def command(session: Session, project: str | None, shared: bool, runtime: str) -> None:
    """Serve the agents' commands as MCP tools, over stdio.

    \b
    akm adapters install --mcp --allow   registers it with each runtime
    """
    require_sdk()
    from akm.mcp.server import serve

    serve(session.vault_folder, runtime, project=project, shared=shared)


def require_sdk() -> None:
    if find_spec("mcp") is None:
        raise AkmError(
            "mcp-missing", "The MCP server is an extra. Install akm again as `akm[mcp]`."
        )
