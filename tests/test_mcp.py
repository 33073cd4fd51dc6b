"""`engine mcp` through the SDK's own client."""

import asyncio
import json
import os

import pytest
from mcp import Client, MCPError, StdioServerParameters

from engine.commands.tools import TOOLS
from tests.reference import listed_tool
from tests.support import GROUP, PROGRAM, chat, found, run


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
        tool.name: listed_tool(tool)["parameters"] | {"additionalProperties": False} for tool in TOOLS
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


def test_the_stateless_revision_and_a_batch_are_answered():
    meta = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
    lines = [
        {"id": 1, "method": "server/discover", "params": meta},
        [
            {"id": 2, "method": "ping"},
            {"method": "notifications/initialized"},
            {"id": 3, "method": "initialize"},
        ],
    ]
    discovered, batch = map(
        json.loads, run("mcp", stdin="\n".join(map(json.dumps, lines))).stdout.splitlines()
    )
    assert "2026-07-28" in discovered["result"]["supportedVersions"]
    assert [(reply["id"], "result" in reply) for reply in batch] == [(2, True), (3, True)]


def test_a_client_that_openclaw_runs_gets_no_tools(monkeypatch):
    monkeypatch.setenv("OPENCLAW_CLI", "1")
    call = {"name": "memory_search", "arguments": {"query": "dentist"}}
    lines = [{"id": 1, "method": "tools/list"}, {"id": 2, "method": "tools/call", "params": call}]
    served = run("mcp", "--client", "claude-code", stdin="\n".join(map(json.dumps, lines)))
    listed, called = map(json.loads, served.stdout.splitlines())
    assert listed["result"]["tools"] == [] and "error" in called
