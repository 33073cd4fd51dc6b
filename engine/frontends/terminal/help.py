"""The two lists of commands: the few that people use, and all of them."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import fill

from engine.commands.registry import all_commands

# Written out, so that `engine --help` loads no command.
OVERVIEW = """\
Usage: engine [--json] [--agent ID] [--workspace DIR] COMMAND

Memory for OpenClaw, Claude Code and Codex, in one SQLite file.

Start
  demo       See what the model is given, on an example
  connect    Give Claude Code or Codex this memory
  install    Give it to OpenClaw, with its past chats
  import     Bring in a ChatGPT, Claude or Codex history
Find
  recall     Search: engine recall boiler
  agenda     List your plans and things to do
  ui         Browse and correct your memory
  profile    Show what it knows about you
Change
  remember   Save a fact: engine remember The boiler is in the loft
  forget     Erase something for good, after a preview: engine forget boiler
Look after it
  status     Show what is stored, and whether all is well
  backup     Make a checked copy
  link       Use the memory on another machine, over SSH

`engine help` lists every command, and `engine COMMAND --help` explains one."""

_REST = """\
For other programs:
  serve                Answer JSON-RPC on stdio, for the OpenClaw plugin
  mcp                  Serve the memory tools to an MCP client
  hook                 Answer a hook of Claude Code or Codex

Before any command: --json, --agent ID, --workspace DIR, --version, --install-completion.
The commands of earlier memory add-ons work too: see switching.md in the manual.

`engine COMMAND --help` explains one."""


def every_command() -> Iterator[str]:
    offered = (each for each in all_commands() if each.only != "rpc" and each.subject)
    for subject, members in groupby(offered, lambda command: command.subject):
        yield f"{subject}:"
        for command in members:
            summary = command.help.partition("\n")[0].partition(". ")[0].rstrip(".")
            yield fill(summary, 100, initial_indent=f"  {command.name:<21}", subsequent_indent=" " * 23)
        yield ""
    yield _REST
