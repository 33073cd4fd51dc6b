"""What maintenance costs when there is nothing to do, at the default poll interval."""

import json
import threading
import time
from pathlib import Path

from benchmarks.homes import environment, open_engine, temporary_home
from benchmarks.suite import Cell, Options, Table
from benchmarks.workspace import SETTLING_SECS, Writer
from engine.index.vectors import backlog
from engine.maintenance.cycle import Cycle
from engine.maintenance.runner import last_outcomes, maintain


def run(options: Options) -> list[Table]:
    if options.quick:
        row = measure(passages=20, files=10, cycles=1, poll_secs=1, cache=options.cache)
    else:
        row = measure(passages=100_000, files=1_500, cycles=3, poll_secs=60, cache=options.cache)
    columns = ["Passages", "Notes, and as many transcripts", "Poll, s", "CPU ms per cycle", "Share of a core"]
    return [Table("An idle watcher", columns, [row])]


def measure(passages: int, files: int, cycles: int, poll_secs: int, cache: Path) -> list[Cell]:
    with temporary_home(passages, cache) as home:
        (home / "moon.toml").write_text(f"[watcher]\npoll_interval_secs = {poll_secs}\n")
        with open_engine(home) as engine:
            _fill(engine.workspace, Path(environment(home)["OPENCLAW_STATE_DIR"]), files)
            engine.watch()
            engine.distill()
            time.sleep(SETTLING_SECS)
            earlier = engine.watch().steps
            assert not backlog(engine.store).passages
            stop = threading.Event()
            runner = threading.Thread(target=maintain, args=(Cycle(engine.context, stop), threading.Event()))
            runner.start()
            while last_outcomes(engine.store) == earlier:
                time.sleep(0.1)
            time.sleep(poll_secs / 2)  # so that the window holds whole cycles
            started = time.process_time()
            time.sleep(cycles * poll_secs)
            used = time.process_time() - started
            stop.set()
            runner.join()
    return [passages, files, poll_secs, 1000 * used / cycles, f"{used / (cycles * poll_secs):.2%}"]


def _fill(workspace: Path, host: Path, files: int) -> None:
    """The files are tiny: an idle cycle opens none, so only their number counts."""
    writer, notes, sessions = Writer(), workspace / "memory", host / "agents/main/sessions"
    for folder in (notes, sessions):
        folder.mkdir(parents=True)
    (workspace / "MEMORY.md").write_text("".join(f"- {writer.phrase(12)}\n" for _ in range(files // 5)))
    for number in range(files):
        (notes / f"note-{number}.md").write_text(writer.phrase(5))
        (sessions / f"{number}.jsonl").write_text(json.dumps({"type": "session", "id": str(number)}) + "\n")
