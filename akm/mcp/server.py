"""Serving the tools over stdio. The vault is opened anew for each call, so nothing is stale."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from jsonschema import Draft202012Validator
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from akm.calling.caller import Caller
from akm.calling.identity import Identity
from akm.errors import AkmError
from akm.mcp.tools import JsonObject, Tool, all_tools
from akm.parameters import Callers
from akm.replies import dumps, error_object
from akm.secrets import mask

_INSTRUCTIONS = (
    "The user's knowledge vault. Call brief at the start of a session, recall before a task, "
    "route to save anything lasting, and learn after a failure. Keep only pointers in your own memory."
)
_LONGEST_COMPLAINT = 300  # jsonschema quotes the whole of a wrong value


def serve(vault: Path | None, instance: str, *, project: str | None, shared: bool) -> None:
    """Answers one MCP client on stdin and stdout, until that closes the connection."""
    handlers = _Handlers(all_tools(), vault, instance, project, shared)
    server = Server(
        "akm",
        version=version("akm"),
        instructions=_INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


@dataclass(frozen=True)
class _Handlers:
    """Answers a client's requests, with the options that the server was started with."""

    tools: dict[str, Tool]
    vault: Path | None
    instance: str
    project: str | None
    shared: bool

    async def list_tools(self, _context: Any, _params: Any) -> types.ListToolsResult:
        listed = []
        for name, tool in self.tools.items():
            hints = types.ToolAnnotations(
                read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
            )
            listed.append(
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=hints,
                )
            )
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        self, context: Any, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = self.tools.get(params.name)
        if tool is None:
            message = f"There is no such tool. Use {', '.join(self.tools)}."
            raise MCPError(types.INVALID_PARAMS, message)
        client = ""
        if context.session.client_params:
            client = context.session.client_params.client_info.name
        reply = await anyio.to_thread.run_sync(self._call, tool, params.arguments or {}, client)
        failed = "error" in reply or reply.get("outcome") == "refused"
        content = types.TextContent(type="text", text=dumps(reply))
        return types.CallToolResult(content=[content], structured_content=reply, is_error=failed)

    def _call(self, tool: Tool, arguments: JsonObject, client: str) -> JsonObject:
        """Checks the arguments and runs the tool. An error is returned as its reply."""
        identity = Identity(Callers.MCP, served=self.instance, client=client, shared=self.shared)
        caller = Caller(identity, vault_folder=self.vault, project=self.project)
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            for problem in Draft202012Validator(tool.schema).iter_errors(given):
                raise AkmError("usage", mask(problem.message)[:_LONGEST_COMPLAINT])
            return tool.call(caller, given)
        except AkmError as error:
            return error_object(error.code, error.message)
        except OSError as error:
            return error_object("file-error", str(error))
