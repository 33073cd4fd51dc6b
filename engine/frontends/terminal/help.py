"""The two lists of commands: the few that people use, and all of them."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import fill
from typing import get_args

from engine.commands.registry import Group, all_commands
from engine.seeds import names as seeds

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
  ui         Browse and correct your memory
  profile    Show what it knows about you
Change
  remember   Save a fact: engine remember The boiler is in the loft
  forget     Erase something for good, after a preview: engine forget boiler
Look after it
  status     Show what is stored, and whether all is well
  backup     Make a checked copy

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
    offered = [each for each in all_commands() if each.only != "rpc" and each.name not in seeds.COMMANDS]
    offered.sort(key=lambda each: (get_args(Group).index(each.group), f"  {each.name} " not in OVERVIEW))
    sections = {
        str(group): {command.name: command.help.partition("\n")[0].partition(". ")[0] for command in members}
        for group, members in groupby(offered, lambda command: command.group)
    }
    for title, entries in (sections | {"For other programs": _STREAMS, "Before any command": _FLAGS}).items():
        yield f"{title}:"
        for name, summary in entries.items():
            yield fill(summary.rstrip("."), 100, initial_indent=f"  {name:<21}", subsequent_indent=" " * 23)
        yield ""
    yield f"For scripts written for earlier tools: {', '.join(seeds.COMMANDS)}.\n"
    yield "`engine COMMAND --help` explains one."
