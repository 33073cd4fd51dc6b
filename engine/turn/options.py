"""What the plugin's settings, and its host's, say about the packet."""

from dataclasses import dataclass, field

from engine.recall.curator import Curator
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
