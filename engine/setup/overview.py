"""What `status` shows: what is stored, how full the windows are, and how packets have been doing."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field

from engine.common.report import Table
from engine.context import Context

TREND_RUN = 50  # prompts
TREND_RUNS = 4
ACTIVE_MS = 24 * 3600 * 1000
MOST_WINDOWS = 10


@dataclass(frozen=True)
class Stored:
    sessions: int = 0
    messages: int = 0
    summaries: int = 0
    documents: int = 0
    facts: int = 0
    last_turn_at: int | None = None
    passages: int = 0
    pending: int = 0


@dataclass(frozen=True)
class WindowUsage:
    session_key: str
    used_tokens: int
    max_tokens: int
    at: int


@dataclass(frozen=True)
class PacketRun:
    prompts: int
    packets: int
    median_chars: int
    max_chars: int
    median_ms: float
    p95_ms: float


@dataclass(frozen=True)
class Overview:
    at: int = 0
    bytes: int = 0
    stored: Stored = Stored()
    windows: list[WindowUsage] = field(default_factory=list)
    packets: list[PacketRun] = field(default_factory=list)  # newest run first

    @classmethod
    def of(cls, context: Context) -> "Overview":
        """For the caller's agent."""
        store, agent, workspace, now = context.store, context.agent, context.notes.name, context.store.now()
        with store.reading():
            [stored] = store.query("status/stored", agent=agent, workspace=workspace)
            [passages] = store.query("status/passages", agent=agent, workspace=workspace)
            windows = store.query("status/windows", agent=agent, since=now - ACTIVE_MS, most=MOST_WINDOWS)
            runs = store.query("status/packet_trend", agent=agent, run=TREND_RUN, runs=TREND_RUNS)
        size = store.connection.pragma("page_count") * store.connection.pragma("page_size")
        usages, trend = [WindowUsage(*row) for row in windows], [PacketRun(*row) for row in runs]
        return cls(now, size, Stored(*stored, *passages), usages, trend)

    def lines(self) -> list[str]:
        stored = self.stored
        counts = ("sessions", "messages", "summaries", "documents", "facts", "passages")
        listed = ", ".join(f"{name} {getattr(stored, name):,}" for name in counts)
        last_turn = self._ago(stored.last_turn_at) if stored.last_turn_at else "none yet"
        return [f"stored: {listed} ({self.bytes / 1e6:.1f} MB)", f"last turn: {last_turn}"]

    def tables(self) -> Iterator[Table]:
        rows = [
            (key, f"{used / most:.0%}", f"{used:,} of {most:,}", self._ago(at))
            for key, used, most, at in map(astuple, self.windows)
        ]
        yield Table(("session", "full", "tokens", "last turn"), rows, "Active windows")
        columns = ("prompts", "with a packet", "median chars", "largest", "median ms", "p95 ms")
        runs = enumerate(map(astuple, self.packets))
        trend = [(f"{size} before" if number else f"last {size}", *rest) for number, (size, *rest) in runs]
        yield Table(columns, trend, "Packets")

    def _ago(self, at: int) -> str:
        seconds = max(0, self.at - at) // 1000
        for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
            if seconds >= 2 * length:
                return f"{seconds // length} {unit} ago"
        return f"{seconds} seconds ago"
