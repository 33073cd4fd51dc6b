"""The commands that hold the terminal, or a pipe, instead of giving one report."""

import os
import sys
from typing import Annotated

import typer

from engine.errors import EngineError


def serve(
    context: typer.Context,
    maintain: Annotated[bool, typer.Option("--maintain", help="Run the maintenance lane too.")] = False,
) -> None:
    """Answer JSON-RPC 2.0 on stdio, one object a line, until the input ends. The plugin runs this."""
    from engine.rpc import Server

    # Streams of our own: a stray print must not enter the protocol, nor a blocked read hold up the exit.
    requests, replies = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), sys.stdout.buffer
    sys.stdout = sys.stderr
    with context.obj.engine("serve") as engine:
        Server(engine.context, requests, replies).run(maintain=maintain)


def mcp(context: typer.Context) -> None:
    """Serve the agent's memory tools to Codex, Claude Code or any other MCP client, on stdio."""
    with context.obj.engine("mcp") as engine:
        try:
            from engine.mcp import serve as serve_mcp
        except ModuleNotFoundError:
            raise EngineError(
                'the MCP server is an extra; in the checkout, run: pip install ".[mcp]"'
            ) from None
        serve_mcp(engine)
