"""Many turns through `serve` with maintenance on. Memory, the WAL and latency should stay flat.

A turn is what the plugin does: `context-engine` with the live window, then `record`. Turns follow one
another with no pause, which is far harder on maintenance than any real chat.
"""

import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.corpus import Corpus, questions
from benchmarks.filler import as_messages
from benchmarks.homes import temporary_home
from benchmarks.serve import Server, serving
from benchmarks.suite import Cell, Options, Table
from benchmarks.timing import Timings
from engine.text.tokens import estimate_tokens

STAGES = 10
MODEL_WINDOW = 16_000  # small enough that every session is compacted
COLUMNS = (
    *("Turns", "Packet p50 ms", "Packet p95 ms", "Record p50 ms", "Record p95 ms", "Share with a packet"),
    *("Summaries", "Private MB", "Largest WAL MB", "File MB", "Unembedded"),
)


@dataclass
class Stage:
    plans: Timings = field(default_factory=Timings)
    records: Timings = field(default_factory=Timings)
    largest_wal: int = 0


@dataclass
class Chat:
    server: Server
    home: Path
    turns_per_session: int
    turns: int = 0
    window: list[dict[str, object]] = field(default_factory=list)

    def take_turn(self, prompt: str, reply: str, stage: Stage) -> None:
        number, position = divmod(self.turns, self.turns_per_session)
        if position == 0:
            self.window = []
        session = {"session_id": f"soak-{number}", "sender_is_owner": True}
        ask = {"query": prompt, "window": self.window, "max_tokens": MODEL_WINDOW}
        stage.plans.measure(self.server.call, "context-engine", **session, **ask)
        messages = as_messages([prompt, reply], time.time_ns() // 1_000_000, 1)
        stage.records.measure(self.server.call, "record", **session, messages=messages)
        self.window += [
            {"role": m["role"], "timestamp": m["timestamp"], "tokens": estimate_tokens(m["content"])}
            for m in messages
        ]
        stage.largest_wal = max(stage.largest_wal, (self.home / "memory.db-wal").stat().st_size)
        self.turns += 1


def run(options: Options) -> list[Table]:
    turns, turns_per_session = (20, 10) if options.quick else (20_000, 200)
    texts = list(Corpus(options.cache).passages(2 * turns))
    rows = []
    with temporary_home(0, options.cache) as home, serving(home, "--maintain") as server:
        chat = Chat(server, home, turns_per_session)
        for _ in range(STAGES):
            stage = Stage()
            for turn in range(chat.turns, chat.turns + turns // STAGES):
                chat.take_turn(_prompt(texts, turn), texts[2 * turn + 1], stage)
            rows.append(_row(chat, stage))
    return [Table("Soak", COLUMNS, rows)]


def _prompt(texts: list[str], turn: int) -> str:
    """Every other prompt asks about something said before."""
    return questions(texts[1 : 2 * turn : 2], 1, seed=turn)[0] if turn % 2 else texts[2 * turn]


def _row(chat: Chat, stage: Stage) -> list[Cell]:
    plans = stage.plans.results
    return [
        *(chat.turns, stage.plans.p50, stage.plans.p95, stage.records.p50, stage.records.p95),
        sum(bool(plan["packet"]) for plan in plans) / len(plans),
        len({plan["summary"] for plan in plans if plan["summary"]}),
        chat.server.private_megabytes(),
        stage.largest_wal / 1e6,
        (chat.home / "memory.db").stat().st_size / 1e6,
        chat.server.call("embed", dry_run=True)["pending"],
    ]
