"""Serving the tools over stdio. The vault is opened anew for each call, so nothing is stale."""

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
from akm.replies import as_object, dumps
from akm.secrets import mask

_INSTRUCTIONS = (
    "The user's knowledge vault. Call brief at the start of a session, recall before a task, "
    "route to save anything lasting, and learn after a failure. Keep only pointers in your own memory."
)


def serve(vault: Path | None, instance: str, *, project: str | None, shared: bool) -> None:
    tools = all_tools()

    def call(tool: Tool, arguments: JsonObject, client: str) -> JsonObject:
        identity = Identity(Callers.MCP, served=instance, client=client, shared=shared)
        caller = Caller(identity, vault_folder=vault, project=project)
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            for problem in Draft202012Validator(tool.schema).iter_errors(given):
                raise AkmError("usage", mask(problem.message)[:300])
            return tool.call(caller, given)
        except AkmError as error:
            return as_object({"error": {"code": error.code, "message": error.message}})
        except OSError as error:
            return as_object({"error": {"code": "file-error", "message": str(error)}})

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
                ),
            )
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Use {', '.join(tools)}.")
        client = context.session.client_params
        name = client.client_info.name if client else ""
        reply = await anyio.to_thread.run_sync(
            call, tools[params.name], params.arguments or {}, name
        )
        failed = "error" in reply or reply.get("outcome") == "refused"
        content = types.TextContent(type="text", text=dumps(reply))
        return types.CallToolResult(content=[content], structured_content=reply, is_error=failed)

    async def run() -> None:
        server = Server(
            "akm",
            version=version("akm"),
            instructions=_INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
