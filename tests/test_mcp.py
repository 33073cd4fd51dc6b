"""`engine mcp` through the SDK's own client."""

import asyncio
import os

import pytest
from mcp import Client, MCPError, StdioServerParameters

from engine.commands.tools import TOOLS
from tests.support import GROUP, PROGRAM, chat, found


def talk(workspace, conversation):
    arguments = [*PROGRAM[1:], "--workspace", str(workspace), "mcp"]
    server = StdioServerParameters(command=PROGRAM[0], args=arguments, env=dict(os.environ))

    async def connected():
        async with Client(server) as client:
            return await conversation(client)

    return asyncio.run(connected())


def test_a_client_gets_the_plugins_tools_and_shares_the_memory(engine, workspace):
    chat(engine, "The boiler is serviced in October.")
    chat(engine, "The group's boiler is a secret.", session="g", key=GROUP)

    async def conversation(client):
        listed = await client.list_tools()
        searched = await client.call_tool("memory_search", {"query": "boiler"})
        await client.call_tool("memory_remember", {"text": "仓库 uses pnpm"})
        return listed.tools, searched.content[0].text

    tools, hits = talk(workspace, conversation)
    assert {tool.name: tool.input_schema for tool in tools} == {
        tool.name: tool.schema() | {"additionalProperties": False} for tool in TOOLS
    }
    assert "serviced in October" in hits
    assert "secret" not in hits
    assert "仓库 uses pnpm" in (workspace / "MEMORY.md").read_text()
    assert found(engine, "pnpm") == ["仓库 uses pnpm"]


def test_a_bad_call_is_an_error_that_the_model_can_read(workspace):
    calls = [
        ("memory_search", {}, "needs query"),
        ("memory_search", {"query": "x", "session_key": GROUP}, "unknown parameter"),
        ("memory_get", {"path": "../moon/.env"}, ".env"),
    ]

    async def conversation(client):
        return [await client.call_tool(name, arguments) for name, arguments, _ in calls]

    for result, (_, _, cause) in zip(talk(workspace, conversation), calls, strict=True):
        assert result.is_error
        assert cause in result.content[0].text


def test_an_unknown_tool_is_an_error_of_the_protocol(workspace):
    async def conversation(client):
        with pytest.raises(MCPError, match="unknown tool"):
            await client.call_tool("memory_serch", {})
        return (await client.list_tools()).tools

    destructive = {tool.name for tool in talk(workspace, conversation) if tool.annotations.destructive_hint}
    assert destructive >= {"memory_forget", "memory_correct", "memory_state"}
