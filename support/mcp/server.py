"""The SDK's server for one connection. Importing this is slow, so nothing does until MCP is used."""

import json
from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from rest_framework.utils.encoders import JSONEncoder

from support.mcp import calls
from support.mcp.access import Access, Threads
from support.mcp.tools import INSTRUCTIONS, Tool


def build_server(access: Access, threads: Threads) -> Server[Any]:
    """The low-level server, because the tools depend on the key and the API's serializers do the validating."""

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        try:
            offered = await threads.run(partial(calls.offered, access))
        except Exception as error:
            problem = calls.problem_of(error)
            code = types.INVALID_REQUEST if problem["status"] < 500 else types.INTERNAL_ERROR
            raise MCPError(code, problem["detail"], problem) from None
        return types.ListToolsResult(tools=[_listed(*one) for one in offered])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await threads.run(lambda: _result(calls.call(access, params.name, params.arguments or {})))
        except Exception as error:
            return _result(calls.problem_of(error), is_error=True)

    server: Server[Any] = Server(
        "recall",
        title="Recall",
        version="1",
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: None,  # No argument travels in a header, so a call need not list the tools.
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The SDK's telemetry.
    return server


def build_handler(access: Access, threads: Threads) -> StreamableHTTPSessionManager:
    """For one HTTP request."""
    return StreamableHTTPSessionManager(build_server(access, threads), json_response=True, stateless=True)


def _listed(tool: Tool, schema: dict[str, Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=not tool.writes,
        destructive_hint=tool.is_final,
        idempotent_hint=True,
        open_world_hint=False,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)


def _result(answer: dict[str, Any], *, is_error: bool = False) -> types.CallToolResult:
    """As text too, which is all that some clients show to their model."""
    text = json.dumps(answer, cls=JSONEncoder, ensure_ascii=False, separators=(",", ":"))
    content: list[Any] = [types.TextContent(type="text", text=text)]
    return types.CallToolResult(content=content, structured_content=json.loads(text), is_error=is_error)
