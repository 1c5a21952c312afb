from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import Project
from akm.calling.sdk import require_mcp_sdk
from akm.parameters import USER, Parameter


@dataclass(frozen=True)
class ServeMcp(Operation):
    """Serve the agents' commands as MCP tools, over stdio.

    akm adapters install --mcp --allow   registers it with each runtime
    """

    project: Project = None
    shared: Annotated[bool, Parameter(USER, "For group chats: only what you have opened.")] = False
    runtime: Annotated[str, Parameter(USER, "The instance that it serves.", "RUNTIME")] = ""

    result = ()

    def run(self, caller: Caller) -> Iterator[Reply]:
        require_mcp_sdk()
        from akm.mcp.server import serve

        serve(caller.vault_folder, self.runtime, project=self.project, shared=self.shared)
        return iter(())  # stdout belongs to the protocol


COMMAND = ServeMcp
