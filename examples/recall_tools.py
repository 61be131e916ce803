"""Recall's MCP tools, tied to one message from one verified customer. All three agents use them.

The model chooses what to ask for. This code says who is asking, and under which idempotency key.
"""

import argparse
import hashlib
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

ONE_CLAIM = (
    "Each message from the customer allows one `request_` call, so put all its lines in that call. "
    "If one has been made, find it with `list_decisions`, and ask the customer to write again for anything more."
)


@dataclass(frozen=True)
class Message:
    customer: str  # As your login or channel has proved it. Never take it from the text.
    id: str  # The channel's own, which is the same when the message is delivered again.
    text: str

    @property
    def key(self) -> str:
        """Made of nothing that a model writes: on a retry its call ids, its wording and even its claim can differ."""
        return hashlib.sha256(json.dumps([self.customer, self.id]).encode()).hexdigest()[:32]


class Tool:
    def __init__(self, client: mcp.Client, tool: mcp.types.Tool, message: Message) -> None:
        self._client, self.name, self.description = client, tool.name, tool.description or ""
        self._fixed = {}
        if "idempotency_key" in tool.input_schema["properties"]:
            self._fixed = {"idempotency_key": message.key, "conversation": message.id}
        elif tool.name == "remember_case":
            self._fixed = {"ref": f"message-{message.key}"}  # So a retry rewrites its case, and adds no second one.
        hidden = {"customer", *self._fixed}
        self.schema = tool.input_schema | {
            "properties": {name: one for name, one in tool.input_schema["properties"].items() if name not in hidden},
            "required": [name for name in tool.input_schema.get("required", []) if name not in hidden],
        }

    async def call(self, /, **arguments: Any) -> str:
        """A mistake comes back as text too, so that the model can mend it."""
        result = await self._client.call_tool(self.name, arguments | self._fixed)
        text = "".join(part.text for part in result.content if part.type == "text")
        # Recall advises a new key here, which the model cannot make.
        return ONE_CLAIM if result.is_error and "idempotency_key_reused" in text else text


async def raise_refusal(response: httpx2.Response) -> None:
    """The MCP client would drop Recall's reason, such as a revoked key."""
    if response.headers.get("Content-Type") == "application/problem+json":
        raise RuntimeError(f"Recall refused the request: {json.loads(await response.aread())['detail']}")


@asynccontextmanager
async def connect(message: Message) -> AsyncIterator[tuple[str, list[Tool]]]:
    """Gives the model's instructions and its tools."""
    url = os.environ.get("RECALL_URL", "http://127.0.0.1:8000").rstrip("/")
    # Recall confines the connection to this customer, and refuses a call that names another.
    headers = {"Authorization": f"Bearer {os.environ['RECALL_KEY']}", "Recall-Verified-Customer": message.customer}
    # Recall closes a connection that is idle for five seconds, which is about as long as a model thinks.
    limits = httpx2.Limits(keepalive_expiry=2)
    async with (
        httpx2.AsyncClient(
            headers=headers, timeout=60, limits=limits, event_hooks={"response": [raise_refusal]}
        ) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        tools = [Tool(client, tool, message) for tool in (await client.list_tools()).tools]
        yield f"{client.instructions}\nThe customer is verified. Their name and keys are filled in. {ONE_CLAIM}", tools


def read_command_line() -> Message:
    parser = argparse.ArgumentParser(description="Answer one message from a verified customer.")
    parser.add_argument("customer", help="their e-mail address, phone number or id")
    parser.add_argument("id", help="the message's id; give the same one to try again")
    parser.add_argument("text")
    message = Message(**vars(parser.parse_args()))
    if not (message.customer.strip() and message.id.strip()):
        parser.error("customer and id cannot be blank")
    if missing := [name for name in ("RECALL_KEY", "OPENAI_API_KEY", "MODEL") if not os.environ.get(name)]:
        parser.error(f"set {', '.join(missing)}")
    return message
