"""A result, as a person reads it."""

import re

import typer

from engine.common.report import Result, Table

# Recalled text is anyone's, and must not drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def render(result: Result) -> None:
    previous: str | Table = ""
    for block in result.show():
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
