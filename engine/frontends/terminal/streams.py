"""The commands that hold the terminal, or a pipe, instead of giving one report."""

import os
import sys
from contextlib import nullcontext
from typing import Annotated, Literal

import typer

from engine.frontends.mcp import serve as serve_mcp
from engine.frontends.warm.hook import run_hook


def serve(
    context: typer.Context,
    maintain: Annotated[bool, typer.Option("--maintain", help="Run the maintenance lane too.")] = False,
    socket: Annotated[bool, typer.Option("--socket", hidden=True)] = False,  # how a hook starts an engine
) -> None:
    """Answer JSON-RPC 2.0 on stdio, one object a line, until the input ends. The plugin runs this."""
    from engine.frontends.server import Server
    from engine.frontends.warm.lifetime import serve_on_demand, sharing

    with context.obj.engine("serve") as engine:
        if socket:
            os.chdir("/")  # or it would hold the project's folder for as long as it runs
            serve_on_demand(engine.context)
            return
        # Streams of our own: a stray print must not enter the protocol, nor a blocked read hold up the exit.
        requests, replies = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), sys.stdout.buffer
        sys.stdout = sys.stderr
        server = Server(engine.context, requests, replies)
        with sharing(engine.context, server.wake) if maintain else nullcontext():
            server.run(maintain=maintain)


def mcp(
    context: typer.Context,
    client: Annotated[
        Literal["claude-code", "codex"] | None,
        typer.Option(
            metavar="claude-code|codex",
            help="Act within the current folder's project, as that client's hooks do.",
        ),
    ] = None,
) -> None:
    """Serve the agent's memory tools to Codex, Claude Code or any other MCP client, on stdio."""
    serve_mcp(client, context.obj.agent, context.obj.workspace)


def hook(client: Annotated[str, typer.Argument(metavar="CLIENT", help="claude-code or codex.")]) -> None:
    """Take a coding client's event on stdin, and print its packet. `connect` has the client run this."""
    run_hook(client)
