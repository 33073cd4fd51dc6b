"""A search that somebody asked for, answered in Mars's fields."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

from engine.access import Viewer
from engine.recall.corrections import outdated
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Candidate, Filter, Ranker
from engine.recall.relevance import matches
from engine.recall.render import speaker_of
from engine.report import Result, Table
from engine.store.database import Store

_SUMMARY_CHARS = 300
_DETAIL_CHARS = 240


class _Standing(NamedTuple):
    """The defaults are for what is not a fact: Mars would call it something that happened."""

    category: str = "event"
    topic: str = "general"
    tier: str = "peripheral"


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


@dataclass
class Recalled(Result):
    hits: list[Hit]
    method: str

    def show(self) -> list[str | Table]:
        rows = [
            (
                hit.ref,
                f"{hit.score:.2f}",
                hit.day,
                hit.source + " (history)" * hit.is_history,
                hit.raw_excerpt,
            )
            for hit in self.hits
        ]
        found = Table(["ref", "score", "date", "from", "text"], rows) if rows else "Nothing found."
        return [found] if self.method == HYBRID else [found, f"Searched by {self.method}"]


def search(ranker: Ranker, viewer: Viewer, query: Query, only: Filter, limit: int) -> Recalled:
    store = ranker.store
    with store.reading():
        # Some places go to further passages of one message, and some to mere neighbours.
        ranking = ranker.rank(viewer, query, only, 4 * limit + 20)
        history = outdated(store, ranking.candidates)
        best: dict[str, Candidate] = {}
        for found in ranking.candidates:
            if matches(found) and (only.include_history or found.id not in history):
                best.setdefault(found.ref, found)
        chosen = list(best.values())[:limit]
        rows = store.query("recall/fact_standing", ids=[found.fact_id for found in chosen])
    facts = {fact_id: _Standing(*standing) for fact_id, *standing in rows}
    hits = [_hit(store, viewer, found, facts.get(found.fact_id), found.id in history) for found in chosen]
    if hits and not viewer.incognito:
        store.defer(partial(_log_use, store, store.now(), {hit.ref: hit.score for hit in hits}))
    return Recalled(hits, ranking.method, details=_details(hits, ranking.method))


def _log_use(store: Store, now: int, scores: dict[str, float]) -> None:
    store.query("recall/log_access", at=now, route="search", scores=scores)
    store.query("workspace/update_tiers", now=now, refs=list(scores))


def _hit(store: Store, viewer: Viewer, found: Candidate, fact: _Standing | None, is_history: bool) -> Hit:
    category, topic, tier = fact or _Standing()
    file = str(viewer.workspace / found.path) if found.path else ""
    section = found.context.rpartition(" > ")[2]
    summary = found.text[:_SUMMARY_CHARS] + "..." * (len(found.text) > _SUMMARY_CHARS)
    return Hit(
        ref=found.ref,
        memory_ref=MemoryRef(found.ref, file, section, found.ref),
        source_file=file,
        source_section=section,
        category=category,
        tier=tier,
        summary_l1=f"[{category}|{topic}] {summary}",
        raw_excerpt=found.text,
        score=round(found.score, 4),
        is_history=is_history,
        day=None if found.at is None else store.day_of(found.at),
        source=found.path or speaker_of(found),
    )


def _details(hits: list[Hit], method: str) -> list[str]:
    details = [f"recall.method={method}", f"recall.result_count={len(hits)}"]
    for number, hit in enumerate(hits, 1):
        text = " ".join(hit.raw_excerpt.split())[:_DETAIL_CHARS]
        details += [
            f"hit[{number}].{field}" for field in (f"score={hit.score}", f"source={hit.ref}", f"text={text}")
        ]
    return details
