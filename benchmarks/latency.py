"""How long a packet takes through `engine serve`, beside two other searches of the same passages.

The engine's time is the whole round trip: the pipe, query embedding, ranking, rendering and logging.
The others run in this process, and are charged for embedding the query and fetching their texts.
"""

import os
import shutil
import statistics
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from benchmarks.corpus import questions
from benchmarks.filler import Filler
from benchmarks.homes import temporary_home
from benchmarks.peers import LanceHybrid, PlainHybrid
from benchmarks.serve import serving
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from benchmarks.timing import Timings, interleaved

ENGINE, LANCE, PLAIN = "moon-engine", "LanceDB hybrid", "plain SQLite hybrid"
SIZES = (1_000, 10_000, 100_000, 1_000_000)
QUICK_SIZES = (100, QUICK_PASSAGES)
WARM_UP = 20

Results = dict[tuple[int, str], Timings]


def run(options: Options) -> list[Table]:
    sizes = QUICK_SIZES if options.quick else SIZES
    return tables(sizes, measure(sizes, 10 if options.quick else 200, options))


def measure(sizes: tuple[int, ...], count: int, options: Options) -> Results:
    """Every size is asked the same questions, about the passages that all of them hold."""
    prompts = questions(Filler(sizes[0], options.cache).texts, WARM_UP + count)
    with ExitStack() as stack:
        homes = {size: stack.enter_context(temporary_home(size, options.cache)) for size in sizes}
        indexed, scanning = {}, {}
        for size, home in homes.items():
            filler = Filler(size, options.cache)
            indexed[size, ENGINE] = stack.enter_context(serving(home)).packet
            indexed[size, LANCE] = LanceHybrid(filler, home).search
            scanning[size, PLAIN] = PlainHybrid(filler, home).search
        results = {}
        for contenders in (indexed, scanning):  # the scans take so long that the others' files would go cold
            _read_into_cache(homes.values())
            interleaved(contenders, prompts[:WARM_UP])
            results |= interleaved(contenders, prompts[WARM_UP:])
        return results


def _read_into_cache(folders: Iterable[Path]) -> None:
    os.sync()
    for file in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        with file.open("rb") as source, Path(os.devnull).open("wb") as sink:
            shutil.copyfileobj(source, sink)


def tables(sizes: tuple[int, ...], results: Results) -> list[Table]:
    times, ratios = [], []
    for size, smaller in zip(sizes, (None, *sizes), strict=False):
        ours, lance, plain = (results[size, name] for name in (ENGINE, LANCE, PLAIN))
        times.append([size, ours.p50, ours.p95, lance.p50, lance.p95, plain.p50, plain.p95])
        growth = ours.p50 / results[smaller, ENGINE].p50 if smaller else ""
        served = sum(map(bool, ours.results)) / len(ours.results)
        chars = statistics.median(map(len, ours.results))
        ratios.append(
            [size, ours.p50 / lance.p50, ours.p95 / lance.p95, plain.p50 / ours.p50, growth, served, chars]
        )
    percentiles = [f"{name} {percentile}" for name in (ENGINE, LANCE, PLAIN) for percentile in ("p50", "p95")]
    comparisons = ["p50 / LanceDB's", "p95 / LanceDB's", "Times faster than plain", "p50 / the row above"]
    return [
        Table("Latency, ms", ["Passages", *percentiles], times),
        Table(
            "Latency compared", ["Passages", *comparisons, "Share with a packet", "Median characters"], ratios
        ),
    ]
