"""The chart of latency against size in docs/benchmarks.md."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.timing import Timings

CHART = Path(__file__).parent.parent / "docs" / "latency.svg"
_COLOURS = ("#0b62d6", "#d9730d", "#6b7280")


def draw_latency(results: Mapping[tuple[int, str], Timings], path: Path = CHART) -> None:
    sizes = sorted({size for size, _ in results})
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xscale": "log", "yscale": "log"})
    for name, colour in zip(dict.fromkeys(name for _, name in results), _COLOURS, strict=True):
        medians = [results[size, name].p50 for size in sizes]
        axes.plot(sizes, medians, "o-", color=colour, label=name)
        axes.fill_between(
            sizes, medians, [results[size, name].p95 for size in sizes], color=colour, alpha=0.15, lw=0
        )
    axes.set(title="Time per query: median, shaded up to p95", xlabel="Passages", ylabel="Milliseconds")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "latency"}):
        figure.savefig(path, metadata={"Date": None})
