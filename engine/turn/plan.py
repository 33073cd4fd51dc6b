"""The plan of a turn: what the plugin is to take out of the host's messages, and what to put in."""

from dataclasses import dataclass, field

from engine.chats.compaction.compactor import Compaction
from engine.common.report import Result
from engine.recall.packet import NO_PACKET, Packet


@dataclass(frozen=True)
class Placed:
    text: str
    after: str | None


@dataclass(frozen=True)
class CompactionReport:
    """What was done about the window's size."""

    reason: str = "skipped"
    compacted: bool = False
    handed_back: bool = False  # the host is to compact instead
    tokens_before: int = 0
    tokens_after: int = 0
    first_kept_at: int | None = None  # given if the summary may go into the host's transcript


@dataclass
class TurnPlan(Result):
    """A message is named as role@timestamp."""

    packet: str = ""
    ref: str = ""
    summary: str | None = None  # None keeps the host's own summary, and "" removes it
    summarised_through: str | None = None
    packets: list[Placed] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    thinking_stripped_through: str | None = None
    compaction: CompactionReport = field(default_factory=CompactionReport)

    @classmethod
    def of(cls, compaction: Compaction, packet: Packet, *, summary_covers_all: bool) -> "TurnPlan":
        summary = compaction.summary
        report = CompactionReport(
            compaction.reason,
            compaction.compacted,
            compaction.delegate,
            compaction.tokens_before,
            compaction.tokens_after,
            summary.first_kept_at if summary and summary_covers_all else None,
        )
        reported = {
            "cleanse_reason": compaction.reason,
            "cleanse_summary_ref": summary.ref if summary else "none",
            "packet_ref": packet.ref if packet.text else "none",
            "packet_method": packet.method,
            "packet_candidate_count": len(packet.refs),
        }
        details = [f"context_engine.{name}={value}" for name, value in reported.items()]
        return cls(
            packet.text, packet.ref, summary.text if summary else None, compaction=report, details=details
        )

    def show(self) -> list[str]:
        done = self.compaction
        if not self.ref and done == CompactionReport():  # no turn was prepared
            return ["Memory is up to date."]
        lines = [*filter(None, [self.summary]), self.packet or NO_PACKET]
        if done.compacted:
            lines.append(f"\nCompacted from {done.tokens_before:,} tokens to {done.tokens_after:,}.")
        return lines
