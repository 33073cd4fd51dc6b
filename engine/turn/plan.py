"""What the plugin asks of a turn, and its plan: what to take out of the host's messages, and put in."""

from dataclasses import dataclass, field

from engine.chats.compaction.compactor import Compaction
from engine.common.report import Result
from engine.recall.curator import Curator
from engine.recall.packet import NO_PACKET, Packet
from engine.settings import BriefingLimits


@dataclass(frozen=True)
class CuratorOptions:
    provider: str | None = None
    model: str | None = None
    candidate_threshold: int = Curator.candidate_threshold
    max_tokens: int = Curator.max_tokens


@dataclass(frozen=True)
class PacketOptions:
    limits: BriefingLimits = field(default_factory=BriefingLimits)
    bootstrap_chars: int = 0  # the most of one workspace file that the host puts in the system prompt
    curator: CuratorOptions | None = None
    recover: bool = False  # serve the last stored packet when no new one can be built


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
        return cls(packet.text, packet.ref, summary.text if summary else None, compaction=report)

    def show(self) -> list[str]:
        done = self.compaction
        if not self.ref and done == CompactionReport():  # no turn was prepared
            return ["Memory is up to date."]
        lines = [*filter(None, [self.summary]), self.packet or NO_PACKET]
        if done.compacted:
            lines.append(f"\nCompacted from {done.tokens_before:,} tokens to {done.tokens_after:,}.")
        return lines
