"""A search that somebody asked for."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from engine.access import Viewer
from engine.common.report import page_of
from engine.context import Context
from engine.recall.duplicates import near_duplicates
from engine.recall.query import Query
from engine.recall.ranker import Ranker
from engine.recall.ranking import Candidate, Filter, Ground
from engine.recall.render import speaker_of
from engine.recall.standing import as_served
from engine.store.database import Store

# Places go to further passages of one message, to mere neighbours, and to near-duplicates.
_CANDIDATES_PER_HIT = 4
_SPARE_CANDIDATES = 100
_LEAST_SHARE = 0.01  # of the likeliest one's probability, for a hit that has none of the words
_A_MATCH = Ground.SIMILAR_MEANING | Ground.ON_THE_DAY_NAMED | Ground.ANSWERS_A_MATCH


@dataclass(frozen=True)
class Match:
    ref: str
    text: str
    raw_excerpt: str  # the same as text
    score: float  # the probability that a reply to the query needs it
    reasons: list[str]
    is_history: bool
    day: date | None
    source: str  # the speaker, or the path
    path: str | None  # within the workspace; None for something said in a conversation
    line: int | None
    section: str
    fact_id: int | None
    passage: int


class Matches(NamedTuple):
    best: list[Match]
    method: str
    more: bool
    terms: list[str]  # those that were searched for


def search(
    context: Context, viewer: Viewer, query: Query, only: Filter, limit: int, page: int = 1
) -> Matches:
    """Every page is cut from the same candidates, so no hit is on two."""
    store, most = context.store, _CANDIDATES_PER_HIT * limit + _SPARE_CANDIDATES
    ranking = Ranker(context, viewer, query, replace(only, is_search=True)).rank(most)
    if not only.as_of:
        ranking = as_served(context, viewer, ranking)
    candidates = [found for found in ranking.candidates if only.include_history or not found.is_history]
    wanted = _matches(candidates, query.text)
    standing_for = near_duplicates(wanted)
    best: dict[str, Candidate] = {}
    for found in wanted:
        shown = standing_for.get(found.id, found)
        best.setdefault(shown.ref, shown._replace(probability=found.probability))
    on_page, more = page_of(best.values(), page, limit)
    if on_page and not viewer.incognito:
        used = {"at": store.now(), "scores": {found.ref: found.probability for found in on_page}}
        store.defer(lambda: store.query("recall/log_search", **used))
    return Matches([_match(store, found) for found in on_page], ranking.method, more, list(ranking.idfs))


def _matches(candidates: list[Candidate], query: str) -> list[Candidate]:
    """Leaves out mere neighbours. The passages that have the very word or sentence come first."""
    least = _LEAST_SHARE * max((found.probability for found in candidates), default=0)
    matches = [
        each
        for each in candidates
        if each.coverage or (each.grounds & _A_MATCH and each.probability >= least)
    ]
    is_one_word, wording = len(query.split()) == 1, query.casefold()

    def has_it(found: Candidate) -> bool:
        return (
            not found.only_asks and found.coverage == 1 and (is_one_word or wording in found.text.casefold())
        )

    return sorted(matches, key=has_it, reverse=True)


def _match(store: Store, found: Candidate) -> Match:
    return Match(
        ref=found.ref,
        text=found.text,
        raw_excerpt=found.text,
        score=round(found.probability, 4),
        reasons=Ground(found.grounds).in_words(),
        is_history=bool(found.is_history),
        day=None if found.at is None else store.day_of(found.at),
        source=found.path or speaker_of(found),
        path=found.path,
        line=found.line,
        section=found.context.rpartition(" > ")[2],
        fact_id=found.fact_id,
        passage=found.id,
    )
