"""Run the benchmarks and print their tables as Markdown."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.suite import Options

FOLDER = Path(__file__).parent


def benchmark_names() -> list[str]:
    """Every module here that defines `run`, found without importing what it depends on."""
    modules = sorted(FOLDER.glob("[a-z]*.py"))
    return [module.stem for module in modules if "\ndef run(" in module.read_text(encoding="utf-8")]


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Benchmarks to run. Default: all.")] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Folder with the outside data sets.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Use small sizes.")] = False,
    cache: Annotated[
        Path, typer.Option(envvar="MOON_BENCHMARK_CACHE", help="Where slow inputs are kept between runs.")
    ] = FOLDER / ".cache",
) -> None:
    known = benchmark_names()
    if unknown := [name for name in names or [] if name not in known]:
        raise typer.BadParameter(f"no benchmark named {unknown[0]}; choose from {', '.join(known)}")
    cache.mkdir(parents=True, exist_ok=True)
    options = Options(data, quick, cache)
    for name in names or known:
        for table in importlib.import_module(f"benchmarks.{name}").run(options):
            print(table.markdown(), flush=True)


if __name__ == "__main__":
    typer.run(main)
