"""What every benchmark takes and gives: a module's `run(options)` returns tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Cell = str | int | float

QUICK_PASSAGES = 200  # the quick runs share one memory of this size, so that it is embedded once


@dataclass(frozen=True)
class Options:
    data: Path | None  # the folder that holds the outside data sets
    quick: bool  # small sizes, to check that the benchmark runs
    cache: Path  # embeddings and other slow inputs, kept between runs


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        body = "\n".join(f"| {' | '.join(map(_format, line))} |" for line in lines)
        return f"### {self.title}\n\n{body}\n"


def _format(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int) or abs(cell) >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.3f}" if abs(cell) < 1 else f"{cell:#.3g}"
