"""A search that somebody asked for."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

from engine.access import Viewer
from engine.common.paging import page_of
from engine.recall.corrections import outdated
from engine.recall.duplicates import near_duplicates
from engine.recall.query import Query
from engine.recall.ranking import Candidate, Filter, Ranker
from engine.recall.relevance import matches
from engine.recall.render import speaker_of
from engine.store.database import Store

# Places go to further passages of one message, to mere neighbours, and to near-duplicates.
_CANDIDATES_PER_HIT = 4
_SPARE_CANDIDATES = 100


@dataclass(frozen=True)
class Match:
    ref: str
    text: str
    score: float
    is_history: bool
    day: date | None
    source: str  # the speaker, or the path
    path: str | None  # within the workspace; None for something said in a conversation
    section: str
    fact_id: int | None


class Matches(NamedTuple):
    best: list[Match]
    method: str
    more: bool
    terms: list[str]  # those that were searched for


def search(ranker: Ranker, viewer: Viewer, query: Query, only: Filter, limit: int, page: int = 1) -> Matches:
    """Every page is cut from the same candidates, so no hit is on two."""
    store = ranker.store
    with store.reading():
        ranking = ranker.rank(viewer, query, only, _CANDIDATES_PER_HIT * limit + _SPARE_CANDIDATES)
        history = outdated(store, ranking.candidates)
    wanted = [c for c in ranking.candidates if matches(c) and (only.include_history or c.id not in history)]
    standing_for = near_duplicates(wanted)
    best: dict[str, Candidate] = {}
    for found in wanted:
        shown = standing_for.get(found.id, found)
        best.setdefault(shown.ref, shown._replace(score=found.score))
    on_page, more = page_of(best.values(), page, limit)
    chosen = [_match(store, found, found.id in history) for found in on_page]
    if chosen and not viewer.incognito:
        store.defer(partial(_log_use, store, store.now(), {match.ref: match.score for match in chosen}))
    return Matches(chosen, ranking.method, more, ranking.terms)


def _log_use(store: Store, now: int, scores: dict[str, float]) -> None:
    store.query("recall/log_access", at=now, route="search", scores=scores)
    store.query("notes/update_tiers", now=now, refs=list(scores))


def _match(store: Store, found: Candidate, is_history: bool) -> Match:
    return Match(
        ref=found.ref,
        text=found.text,
        score=round(found.score, 4),
        is_history=is_history,
        day=None if found.at is None else store.day_of(found.at),
        source=found.path or speaker_of(found),
        path=found.path,
        section=found.context.rpartition(" > ")[2],
        fact_id=found.fact_id,
    )
