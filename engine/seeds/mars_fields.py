"""A search result with Mars's fields, which `recall` and the adapter both give."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from engine.recall.search import Match
from engine.store.database import Store

_SUMMARY_CHARS = 300
_NOT_A_FACT = ("event", "general", "peripheral")  # the category, topic and tier that Mars would give


@dataclass(frozen=True)
class MemoryRef:
    memory_id: str
    source_file: str
    source_section: str
    block_id: str


@dataclass(frozen=True)
class Hit:
    ref: str
    memory_ref: MemoryRef
    source_file: str  # empty for something said in a conversation
    source_section: str
    category: str
    tier: str
    summary_l1: str
    raw_excerpt: str
    score: float
    is_history: bool
    day: date | None
    source: str  # the speaker, or the file within the workspace
    text: str  # the same as raw_excerpt


def as_hits(store: Store, workspace: Path, matches: Sequence[Match]) -> list[Hit]:
    rows = store.query("recall/fact_standing", ids=[match.fact_id for match in matches])
    standings = {fact_id: standing for fact_id, *standing in rows}
    return [as_hit(workspace, match, *standings.get(match.fact_id, _NOT_A_FACT)) for match in matches]


def as_hit(workspace: Path, match: Match, category: str, topic: str, tier: str) -> Hit:
    file = str(workspace / match.path) if match.path else ""
    summary = match.text[:_SUMMARY_CHARS] + "..." * (len(match.text) > _SUMMARY_CHARS)
    return Hit(
        ref=match.ref,
        memory_ref=MemoryRef(match.ref, file, match.section, match.ref),
        source_file=file,
        source_section=match.section,
        category=category,
        tier=tier,
        summary_l1=f"[{category}|{topic}] {summary}",
        raw_excerpt=match.text,
        score=match.score,
        is_history=match.is_history,
        day=match.day,
        source=match.source,
        text=match.text,
    )
