"""A search that somebody asked for, answered in Mars's fields."""

from dataclasses import dataclass
from datetime import date

from engine.recall.query import Query
from engine.recall.ranking import Candidate, Filter, Ranker
from engine.recall.render import speaker_of
from engine.report import Result, Table
from engine.store.audience import Viewer

_SUMMARY_CHARS = 300
_DETAIL_CHARS = 240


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
        return [found] if self.method == "hybrid" else [found, f"Searched by {self.method}"]


def search(ranker: Ranker, viewer: Viewer, query: Query, only: Filter, limit: int) -> Recalled:
    store = ranker.store
    ranking = ranker.rank(viewer, query, only, limit * 4)  # a long message may fill several places
    best: dict[str, Candidate] = {}
    for candidate in ranking.candidates:
        best.setdefault(candidate.ref, candidate)
    found = list(best.values())[:limit]
    facts = {row[0]: row[1:] for row in store.query("recall/fact_standing", ids=[c.fact_id for c in found])}
    hits = [
        _hit(
            viewer,
            c,
            None if c.at is None else store.day_of(c.at),
            *facts.get(c.fact_id, (c.shelf, "peripheral")),
        )
        for c in found
    ]
    if hits and not viewer.incognito:
        now, scores = store.now(), {hit.ref: hit.score for hit in hits}
        store.defer(lambda: store.query("recall/log_access", at=now, route="search", scores=scores))
    return Recalled(hits, ranking.method, details=_details(hits, ranking.method))


def _hit(viewer: Viewer, found: Candidate, day: date | None, category: str, tier: str) -> Hit:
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
        summary_l1=f"[{category}|general] {summary}",
        raw_excerpt=found.text,
        score=round(found.score, 4),
        is_history=bool(found.is_history),
        day=day,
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
