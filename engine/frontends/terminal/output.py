"""One run of the program: its global flags, its engine, and its result as a person or a script reads it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import typer

from engine.api import Engine
from engine.common.report import Result, Table
from engine.errors import EngineError, InputError
from engine.seeds.names import with_moons_details

EXIT_OK, EXIT_RUNTIME_ERROR, EXIT_NOT_OK = 0, 1, 2
# Recalled text is anyone's, and must not drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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
