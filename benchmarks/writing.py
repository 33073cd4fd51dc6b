"""Whether writing slows a turn: recording into a long session, and packets while a backlog is embedded."""

import time
from collections.abc import Sequence

from benchmarks.corpus import Corpus, questions
from benchmarks.filler import as_messages
from benchmarks.homes import open_engine, temporary_home
from benchmarks.serve import Server, serving
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from benchmarks.timing import Timings, interleaved

SHORT_SESSION = 10


def run(options: Options) -> list[Table]:
    return [_recording(options), _during_backlog(options)]


def _recording(options: Options) -> Table:
    """Both kinds of session are in one store. Each short one takes a single turn, so it stays short."""
    length, turns = (100, 10) if options.quick else (10_000, 200)
    texts = Corpus(options.cache).passages(length + turns * (SHORT_SESSION + 4))
    with temporary_home(0, options.cache) as home, serving(home) as server:

        def add(session: str, count: int) -> None:
            _record(server, session, [next(texts) for _ in range(count)])

        add("long", length)
        for turn in range(turns):
            add(f"short-{turn}", SHORT_SESSION)
        sessions = {SHORT_SESSION: lambda turn: add(f"short-{turn}", 2), length: lambda _: add("long", 2)}
        timings = interleaved(sessions, range(turns))
    rows = [[size, t.p50, t.p95, t.p50 / timings[SHORT_SESSION].p50] for size, t in timings.items()]
    return Table("Recording one turn", ["Messages in the session", "p50 ms", "p95 ms", "Ratio"], rows)


def _during_backlog(options: Options) -> Table:
    """Maintenance embeds in the same process that answers."""
    size, backlog, count = (QUICK_PASSAGES, 200, 10) if options.quick else (100_000, 10_000, 300)
    texts = list(Corpus(options.cache).passages(size + backlog))
    prompts = questions(texts[:size], count)
    with temporary_home(size, options.cache) as home:
        with serving(home) as server:
            _ask(server, prompts)  # warms the file
            idle = _ask(server, prompts)
        with open_engine(home) as engine:
            engine.record(messages=as_messages(texts[size:], 0, 1000), session_id="backlog")
        with serving(home, "--maintain") as server:
            before = _once_embedding(server)
            busy = _ask(server, prompts)
            after = _pending(server)
    rows = [["idle", idle.p50, idle.p95, 0, 0], ["embedding", busy.p50, busy.p95, before - after, after]]
    columns = ["`serve` is", "p50 ms", "p95 ms", "Embedded meanwhile", "Still pending"]
    return Table(f"Packets from {size:,} passages while a backlog is embedded", columns, rows)


def _record(server: Server, session: str, texts: list[str]) -> None:
    server.call("record", session_id=session, messages=as_messages(texts, time.time_ns() // 1_000_000, 0))


def _ask(server: Server, prompts: Sequence[str]) -> Timings:
    timings = Timings()
    for prompt in prompts:
        timings.measure(server.packet, prompt)
    return timings


def _pending(server: Server) -> int:
    return server.call("embed", dry_run=True)["pending"]


def _once_embedding(server: Server) -> int:
    """Waits until the backlog has begun to shrink, and returns its size."""
    at_first = _pending(server)
    for _ in range(1200):
        if (pending := _pending(server)) < at_first:
            return pending
        time.sleep(0.1)
    raise RuntimeError("maintenance did not start embedding")
