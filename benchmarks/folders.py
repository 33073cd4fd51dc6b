"""What an attached folder costs a turn: the same home and prompts through `serve`, with it and without.

Each note is one passage of filler. All have vectors and are clustered, as after some maintenance.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import questions
from benchmarks.filler import Filler
from benchmarks.homes import open_engine, temporary_home
from benchmarks.serve import serving
from benchmarks.suite import QUICK_PASSAGES, Cell, Options, Table
from benchmarks.timing import interleaved

NOTES_PER_FOLDER = 200
WARM_UP = 10


def run(options: Options) -> list[Table]:
    passages, files, count = (QUICK_PASSAGES, 20, 10) if options.quick else (1_000, 20_000, 200)
    filler = Filler(passages + files, options.cache)
    texts = filler.texts
    prompts = questions(texts[:passages], WARM_UP + count)
    with (
        TemporaryDirectory() as vault,
        temporary_home(passages, options.cache) as without,
        temporary_home(passages, options.cache) as attached,
    ):
        _write_notes(Path(vault), texts[passages:])
        adding_secs, idle_ms = _attach(attached, Path(vault), filler)
        with serving(without) as plain, serving(attached) as with_folder:
            contenders = {0: plain.packet, files: with_folder.packet}
            interleaved(contenders, prompts[:WARM_UP])
            timings = interleaved(contenders, prompts[WARM_UP:])
    turns: list[list[Cell]] = [[n, t.p50, t.p95, t.p50 / timings[0].p50] for n, t in timings.items()]
    upkeep = ["files", "`folder add`, CPU s", "a cycle's look with nothing changed, CPU ms"]
    return [
        Table(
            f"A packet from {passages:,} passages of chat",
            ["files attached", "p50 ms", "p95 ms", "ratio"],
            turns,
        ),
        Table("Reading the folder", upkeep, [[files, adding_secs, idle_ms]]),
    ]


def _write_notes(vault: Path, texts: list[str]) -> None:
    for number, text in enumerate(texts):
        folder = vault / str(number // NOTES_PER_FOLDER)
        folder.mkdir(exist_ok=True)
        (folder / f"{number}.md").write_text(text, "utf-8")


def _attach(home: Path, vault: Path, filler: Filler) -> tuple[float, float]:
    with open_engine(home) as engine:
        started = time.process_time()
        engine.folder_add(vault)
        adding_secs = time.process_time() - started
        filler.embed(engine)
        engine.embed(all=True)
        engine.folder_list()  # stamps the files that were too new to be trusted
        started = time.process_time()
        engine.folder_list()
        return adding_secs, 1000 * (time.process_time() - started)
