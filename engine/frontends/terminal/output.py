"""What the program prints: its lists of commands, and a result as a person or a script reads it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import NoReturn

import typer

from engine.api import Engine
from engine.commands.registry import all_commands
from engine.common.report import Result, Table
from engine.errors import EngineError, InputError
from engine.seeds.names import with_moons_details

EXIT_OK, EXIT_RUNTIME_ERROR, EXIT_NOT_OK = 0, 1, 2
# Recalled text is anyone's, and must not drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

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


@dataclass
class Invocation:
    json: bool = False
    workspace: Path | None = None
    agent: str = "main"

    @contextmanager
    def engine(self, command: str) -> Iterator[Engine]:
        """A failure inside becomes the command's report, never a traceback."""
        try:
            with Engine(workspace=self.workspace, agent=self.agent) as engine:
                yield engine
        except InputError as error:
            self.finish(command, Result(issues=[str(error)]))
        except BrokenPipeError:
            raise  # the reader has had enough, which typer takes quietly
        except (EngineError, OSError) as error:
            self.finish(command, Result(issues=[str(error)]), EXIT_RUNTIME_ERROR)

    def finish(self, command: str, result: Result, failure: int = EXIT_NOT_OK) -> NoReturn:
        if self.json:
            typer.echo(json.dumps(with_moons_details(result.report(command))))
        else:
            _render(result)
        raise typer.Exit(EXIT_OK if result.ok else failure)


def _render(result: Result) -> None:
    previous: str | Table = ""
    for block in result.show():
        if isinstance(block, Table) and not block.rows and not (block := block.if_empty):
            continue
        if previous and block and Table in (type(previous), type(block)):
            typer.echo()
        previous = block
        if isinstance(block, Table):
            _print_table(block)
        else:
            typer.echo(_CONTROL.sub("", block))
    for issue in result.issues:
        typer.secho(f"error: {_CONTROL.sub('', issue)}", fg="red", err=True)


def _print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column
    from rich.table import Table as RichTable

    columns = (Column(name, overflow="fold") for name in table.columns)
    drawn = RichTable(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in table.rows:
        drawn.add_row(*("" if cell is None else _CONTROL.sub("", str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a pipe has no width, and grep wants whole rows
    with console.capture() as captured:
        console.print(drawn)
    if table.title:
        typer.secho(_CONTROL.sub("", table.title), bold=True)
    typer.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
    if table.footer:
        typer.echo(f"\n{table.footer}")
