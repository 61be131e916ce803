"""A support agent in Pydantic AI. See docs/connecting.md."""

import asyncio
import os

import pydantic_ai
from pydantic_ai.models.openai import OpenAIChatModel
from recall_tools import Message, Tool, connect, read_command_line

# Its banner comes with a daily call to Pydantic's server, to look for updates.
pydantic_ai.BANNER_ENABLED = False


def adapt(tool: Tool) -> pydantic_ai.Tool[object]:
    return pydantic_ai.Tool.from_schema(tool.call, tool.name, tool.description, tool.schema)


async def answer(message: Message) -> str:
    async with connect(message) as (instructions, tools):
        model = OpenAIChatModel(os.environ["MODEL"])
        agent = pydantic_ai.Agent(model, instructions=instructions, tools=[adapt(tool) for tool in tools])
        result = await agent.run(message.text, usage_limits=pydantic_ai.UsageLimits(request_limit=20))
        return result.output


if __name__ == "__main__":
    print(asyncio.run(answer(read_command_line())))
