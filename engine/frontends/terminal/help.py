"""The two lists of commands: the few that people use, and all of them."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import fill

from engine.commands.registry import all_commands

# Written out, so that `engine --help` loads no command.
OVERVIEW = """\
Usage: engine [--json] [--agent ID] [--workspace DIR] COMMAND

Memory for OpenClaw, Claude Code and Codex, in one SQLite file.

  demo       See what the model is given, on an example
  install    Give OpenClaw this memory, with its past chats
  connect    Give it to Claude Code or Codex
  import     Bring in a ChatGPT, Claude or Codex history
  ui         Browse and correct your memory
  recall     Search it: engine recall boiler
  remember   Save a fact: engine remember "The boiler is in the loft"
  forget     Erase something for good, after a preview
  profile    Show what it knows about you
  status     Show what is stored, and whether all is well

`engine help` lists every command, and `engine COMMAND --help` explains one."""

_STREAMS = {
    "serve": "Answer JSON-RPC on stdio, for the OpenClaw plugin",
    "mcp": "Serve the memory tools to an MCP client",
    "hook": "Answer a hook of Claude Code or Codex",
}
_FLAGS = {
    "--json": "Print the report as JSON",
    "--agent ID": "Whose memory to use; main by default",
    "--workspace DIR": "The folder that holds MEMORY.md",
    "--version": "Print the version",
    "--install-completion": "Add completion to your shell",
}


def every_command() -> Iterator[str]:
    offered = (command for command in all_commands() if command.only != "rpc")
    sections = {
        str(group): {command.name: command.help.partition("\n")[0].partition(". ")[0] for command in members}
        for group, members in groupby(offered, lambda command: command.group)
    }
    for title, entries in (sections | {"For other programs": _STREAMS, "Before any command": _FLAGS}).items():
        yield f"{title}:"
        for name, summary in entries.items():
            yield fill(summary.rstrip("."), 100, initial_indent=f"  {name:<21}", subsequent_indent=" " * 23)
        yield ""
    yield "`engine COMMAND --help` explains one."
