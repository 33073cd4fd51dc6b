"""What the engine costs in memory, on disk and at start-up."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.corpus import Corpus, questions
from benchmarks.homes import environment, temporary_home
from benchmarks.serve import PROGRAM, serving
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from benchmarks.timing import Timings

TRIVIAL_PROGRAM = (sys.executable, "-c", "import typer; typer.run(lambda: print('hello'))")
ONE_SHOT_COMMANDS = (("--version",), ("status",), ("sql", "SELECT 1"), ("embed", "--dry-run"))


def run(options: Options) -> list[Table]:
    size, prompts, repeats = (QUICK_PASSAGES, 10, 1) if options.quick else (100_000, 500, 20)
    texts = list(Corpus(options.cache).passages(size))
    with temporary_home(size, options.cache) as home:
        return [_size(home, texts, prompts), _start_up(home, repeats)]


def _size(home: Path, texts: list[str], prompts: int) -> Table:
    beyond_text = (home / "memory.db").stat().st_size - sum(len(text.encode()) for text in texts)
    with serving(home) as server:
        for prompt in questions(texts, prompts):
            server.packet(prompt)
        megabytes = server.private_megabytes()
    columns = [
        "Passages",
        f"Private MB of `serve` after {prompts} packets",
        "File bytes per passage, beyond its text",
    ]
    return Table("Memory and disk", columns, [[len(texts), megabytes, beyond_text / len(texts)]])


def _start_up(home: Path, repeats: int) -> Table:
    programs = {"a trivial typer program": TRIVIAL_PROGRAM}
    programs |= {f"`engine {' '.join(words)}`": (*PROGRAM, *words) for words in ONE_SHOT_COMMANDS}
    start = partial(subprocess.run, env=environment(home), capture_output=True, check=True)
    timings = {name: Timings() for name in programs}
    for _ in range(repeats):
        for name, program in programs.items():
            timings[name].measure(start, program)
    trivial = timings["a trivial typer program"].p50
    rows = [[name, timing.p50, timing.p50 / trivial] for name, timing in timings.items()]
    return Table("One-shot commands", ["Command", "p50 ms", "Ratio"], rows)
