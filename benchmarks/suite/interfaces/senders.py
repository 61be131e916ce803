"""The interfaces. Each sends a feature's call, checks that it did the work, and gives its milliseconds."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import httpx2
import mcp
import msgspec
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from benchmarks.harness.install import RECALL, Install
from benchmarks.harness.server import Server
from benchmarks.suite.interfaces.features import Feature
from benchmarks.suite.interfaces.shop import CUSTOMER, Arguments
from recall_client import AsyncClient, Client
from recall_client.routes import Routes
from support.mcp.http import CUSTOMER_HEADER

Sender = Callable[[Feature, Arguments], Awaitable[Any]]
Timer = Callable[[Feature, Arguments], float]

HTTP, BLOCKING, ASYNC = "plain HTTP", "the blocking client", "the async client"
MCP_HTTP, MCP_STDIO = "MCP over HTTP", "MCP over stdio"


def serving_it(feature: Feature) -> list[str]:
    return [HTTP, BLOCKING, ASYNC] * bool(feature.method) + [MCP_HTTP, MCP_STDIO] * bool(feature.tool)


@contextmanager
def timers(install: Install, server: Server, keys: Mapping[str, str]) -> Iterator[dict[tuple[str, str], Timer]]:
    """By interface and role. All run on one event loop, whose own delay is off the clock."""
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(_senders(install, server, keys)) as senders:
        yield {name: partial(loop.call, _timed, send) for name, send in senders.items()}


async def _timed(send: Sender, feature: Feature, arguments: Arguments) -> float:
    started = time.perf_counter()
    answer = await send(feature, arguments)
    elapsed = time.perf_counter() - started
    if "idempotency_key" in arguments and (outcome := msgspec.to_builtins(answer)["outcome"]) != "approved":
        raise RuntimeError(f"A claim of {feature.name} was {outcome}, so its time says nothing.")
    return 1000 * elapsed


@asynccontextmanager
async def _senders(
    install: Install, server: Server, keys: Mapping[str, str]
) -> AsyncIterator[dict[tuple[str, str], Sender]]:
    senders: dict[tuple[str, str], Sender] = {}
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        for role, key in keys.items():
            is_agent = role == "agent"  # Only a connection that vouches for the customer has its claims approved.
            headers = {"Authorization": f"Bearer {key}"} | ({CUSTOMER_HEADER: CUSTOMER} if is_agent else {})
            http = await enter(httpx2.AsyncClient(headers=headers, timeout=60))
            variables = {"RECALL_KEY": key} | ({"RECALL_VERIFIED_CUSTOMER": CUSTOMER} if is_agent else {})
            program = mcp.StdioServerParameters(
                command=RECALL[0], args=[RECALL[1], "mcp"], env=install.environment | variables
            )
            remote = streamable_http_client(f"{server.url}/mcp", http_client=http)
            senders[HTTP, role] = partial(_by_http, server, key)
            senders[BLOCKING, role] = partial(_by_client, stack.enter_context(Client(server.url, key)))
            senders[ASYNC, role] = partial(_by_async_client, await enter(AsyncClient(server.url, key)))
            senders[MCP_HTTP, role] = partial(_by_mcp, await enter(mcp.Client(remote)))
            senders[MCP_STDIO, role] = partial(_by_mcp, await enter(mcp.Client(mcp.stdio_client(program))))
        yield senders


async def _by_http(server: Server, key: str, feature: Feature, arguments: Arguments) -> Any:
    """The request that the client would make, sent with http.client."""
    call = getattr(Routes, feature.method).__wrapped__(None, **arguments)
    content = server.send(key, call.method, *call.encoded())
    return content if call.read is bytes else msgspec.json.decode(content)


async def _by_client(client: Client, feature: Feature, arguments: Arguments) -> Any:
    answer = getattr(client, feature.method)(**arguments)
    return next(answer, None) if isinstance(answer, Iterator) else answer  # A list's first row fetches its first page.


async def _by_async_client(client: AsyncClient, feature: Feature, arguments: Arguments) -> Any:
    answer = getattr(client, feature.method)(**arguments)
    return await (anext(answer, None) if isinstance(answer, AsyncIterator) else answer)


async def _by_mcp(client: mcp.Client, feature: Feature, arguments: Arguments) -> Any:
    given = {"limit" if name == "page_size" else name: value for name, value in arguments.items()}
    given.pop("customer_verified", None)
    result = await client.call_tool(feature.tool, given)
    if result.is_error:
        raise RuntimeError(f"{feature.tool} failed: {result.content}")
    return result.structured_content
