"""Whether changing the Markdown slows as it grows: `remember`, `review` and `distill`, in CPU time.

The facts and chats are generated from Zipf-distributed made-up words. The embedding model is off: its
cost for each sentence is constant, and would hide the rest.
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

from benchmarks.suite import Cell, Options, Table
from benchmarks.workspace import Writer
from engine import Engine
from engine.common.files import write_atomically

FACTS_PER_SECTION = 20
USUAL_FACTS = 300
USUAL_SECTIONS_A_DAY = 5
USUAL_SESSIONS_A_DAY = 10
DAYS = 14
TURNS = 10


def run(options: Options) -> list[Table]:
    return [_remembering(options), _maintenance(options)]


@contextmanager
def _engine() -> Iterator[Engine]:
    with tempfile.TemporaryDirectory() as folder:
        (workspace := Path(folder, "workspace")).mkdir()
        Path(folder, "moon.toml").write_text('[embed]\nmode = "off"\n')
        with Engine(Path(folder), workspace=workspace, environ={}) as engine:
            yield engine


def _cpu_ms(action: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.process_time()
    action(*arguments, **options)
    return 1000 * (time.process_time() - started)


def _memory(writer: Writer, facts: int) -> str:
    lines = []
    for number in range(facts):
        lines += [f"\n## {writer.phrase(3)}\n\n"] * (number % FACTS_PER_SECTION == 0)
        lines.append(f"- {writer.phrase(14)}\n")
    return "".join(lines)


def _remembering(options: Options) -> Table:
    """The sizes take turns, so that all meet the same load."""
    writer, sizes = Writer(), (100, 500) if options.quick else (500, 5_000, 50_000)
    with ExitStack() as stack:
        engines = [stack.enter_context(_engine()) for _ in sizes]
        for engine, facts in zip(engines, sizes, strict=True):
            (engine.workspace / "MEMORY.md").write_text(_memory(writer, facts))
            engine.import_md()
        rounds = [
            [_one_round(engine, writer, n) for engine in engines] for n in range(3 if options.quick else 15)
        ]
        megabytes = [(engine.workspace / "MEMORY.md").stat().st_size / 1e6 for engine in engines]
    medians = [
        [statistics.median(each) for each in zip(*size, strict=True)] for size in zip(*rounds, strict=True)
    ]
    rows: list[list[Cell]] = [
        [size, facts, added, corrected, rewritten, (added - rewritten) / (medians[0][0] - medians[0][2])]
        for size, facts, (added, corrected, rewritten) in zip(megabytes, sizes, medians, strict=True)
    ]
    columns = [
        "MEMORY.md, MB",
        "facts",
        "new fact",
        "correction",
        "rewriting alone",
        "ratio beyond rewriting",
    ]
    return Table("One `remember`, median CPU ms", columns, rows)


def _one_round(engine: Engine, writer: Writer, number: int) -> tuple[float, float, float]:
    added = _cpu_ms(engine.remember, writer.phrase(14), key=f"key-{number}")
    corrected = _cpu_ms(engine.remember, writer.phrase(14), key=f"key-{number}")
    engine.store.flush()
    return added, corrected, _cpu_ms(_rewrite, engine, number)


def _rewrite(engine: Engine, number: int) -> None:
    """The least that any change costs: read the file, replace it, and replace its stored copy."""
    content = (engine.workspace / "MEMORY.md").read_bytes() + b" " * number
    write_atomically(engine.workspace / "copy.txt", content)
    with engine.store.writing():
        engine.store.connection.execute(
            "CREATE TABLE IF NOT EXISTS copy (content); DELETE FROM copy; INSERT INTO copy VALUES (?)",
            [content],
        )


def _maintenance(options: Options) -> Table:
    scales = (1, 2) if options.quick else (1, 10)
    costs = [_maintenance_at(scale) for scale in scales]
    rows: list[list[Cell]] = [
        [name, costs[0][name], costs[1][name], costs[1][name] / costs[0][name]] for name in costs[0]
    ]
    return Table("Maintenance, CPU ms", ["command", "usual size", f"{scales[1]} times", "ratio"], rows)


def _maintenance_at(scale: int) -> dict[str, float]:
    writer = Writer()
    with _engine() as engine:
        (engine.workspace / "MEMORY.md").write_text(_memory(writer, USUAL_FACTS * scale))
        (engine.workspace / "memory").mkdir()
        for day in range(1, DAYS + 1):
            sections = (writer.section() for _ in range(USUAL_SECTIONS_A_DAY * scale))
            (engine.workspace / f"memory/{engine.store.today() - timedelta(day)}.md").write_text(
                "".join(sections)
            )
        engine.import_md()
        for session in range(USUAL_SESSIONS_A_DAY * scale):
            engine.record(messages=_chat(writer, engine.store.now()), session_id=f"chat-{session}")
        engine.distill(mode="facts", dry_run=True)  # loads what only the first run would
        engine.review(dry_run=True)
        return {
            "review": _cpu_ms(engine.review),
            "distill --mode daily": _cpu_ms(engine.distill),
            "distill --mode facts": _cpu_ms(engine.distill, mode="facts"),
        }


def _chat(writer: Writer, at: int) -> list[dict[str, object]]:
    texts = [f"Remember that {writer.phrase(8)}.", *(writer.phrase(20) for _ in range(TURNS * 2 - 1))]
    return [
        {"role": "assistant" if number % 2 else "user", "content": text, "timestamp": at + number}
        for number, text in enumerate(texts)
    ]
