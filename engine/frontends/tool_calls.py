"""A tool call that came by MCP."""

import time
from contextlib import closing
from pathlib import Path

from engine.clients.sessions import client_key
from engine.commands.registry import command_named
from engine.common.report import Result
from engine.context import Caller, Context, Runtime
from engine.frontends.warm.forward import invoke_warm
from engine.settings import Settings


def call_tool(client: str | None, agent: str, workspace: str | None, name: str, arguments: object) -> Result:
    """Runs it as the owner or, for a coding client, within the project of the current folder."""
    key = str(client_key(agent, client, Path.cwd())) if client else None
    with closing(Runtime(Settings.load(), time.time)) as runtime:
        context = Context(runtime, Caller(agent, Path(workspace) if workspace else None, key))
        return invoke_warm(context, command_named("tool"), {"name": name, "arguments": arguments}, start=True)
