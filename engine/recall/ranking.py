"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.errors import ModelUnavailable
from engine.index.draft import Shelf
from engine.index.embedder import Embedder, PendingMeaning
from engine.index.vectors import model_in_use
from engine.recall.query import Query
from engine.recall.weights import Effort, Weights
from engine.store.audience import Viewer
from engine.store.database import Store

HYBRID = "hybrid"


class Signals(NamedTuple):
    """What a score is the sum of. `Weights` says what each is."""

    keyword: float
    meaning: float
    neighbours: float
    answer: float
    session: float
    voice: float
    opening: float
    statement: float
    speaker: float
    date: float
    dated: float
    standing: float


class Candidate(NamedTuple):
    """A row of sql/recall/rank.sql."""

    id: int
    ref: str
    text: str
    context: str
    shelf: Shelf
    origin: str
    speaker: str | None
    at: int | None
    fact_id: int | None
    path: str | None
    line: int | None
    is_history: bool
    is_bare_question: bool
    coverage: float
    similarity: float
    score: float
    signals: Signals


@dataclass(frozen=True)
class Filter:
    shelves: tuple[Shelf, ...] = ("notes", "chat")
    threads: list[int] | None = None
    hidden: tuple[int, int] = (0, 0)  # a range of passage ids
    include_history: bool = False
    as_of: int | None = None


@dataclass(frozen=True)
class Ranking:
    candidates: list[Candidate]
    method: str  # HYBRID, or why keywords had to do
    terms: list[str] = field(default_factory=list)  # those that occur in memory, rarest first
    speakers: list[str] = field(default_factory=list)  # those that the query names


@dataclass(frozen=True)
class Ranker:
    store: Store
    embedder: Embedder
    weights: Weights = field(default_factory=Weights)
    effort: Effort = field(default_factory=Effort)

    def rank(self, viewer: Viewer, query: Query, only: Filter, limit: int) -> Ranking:
        store, effort = self.store, self.effort
        with store.reading():
            scopes = self._scopes(viewer, only)
            named = store.query("recall/speakers", scopes=scopes, terms=query.terms)
            speakers, names = [speaker for speaker, _ in named], [term for _, term in named]
            pending = self.embedder.start(query.without(names), model_in_use(store))
            within = {
                "scopes": scopes,
                "threads": only.threads,
                "hidden_from": only.hidden[0],
                "hidden_to": only.hidden[1],
            }
            [(by_keyword, query_rarity, terms)] = store.query(
                "recall/by_keyword",
                **within,
                terms=query.terms,
                names=names,
                postings=effort.postings,
                seeds=max(limit // 2, effort.keyword_seeds),
            )
            [(by_date,)] = store.query(
                "recall/by_date", **within, periods=query.periods, seeds=effort.date_seeds
            )
            method, by_meaning = self._by_meaning(pending, within, limit)
            rows = store.query(
                "recall/rank",
                **within,
                **by_meaning,
                **{f"w_{name}": weight for name, weight in vars(self.weights).items()},
                by_keyword=by_keyword,
                by_date=by_date,
                query_rarity=query_rarity,
                speakers=speakers,
                periods=query.periods,
                asks_when=query.asks_when,
                asks_about_assistant=query.asks_about_assistant,
                now=only.as_of or store.now(),
                as_of=only.as_of,
                include_history=only.include_history,
                lenders=effort.lenders,
                limit=limit,
            )
        split = -len(Signals._fields)
        candidates = [Candidate._make((*row[:split], Signals._make(row[split:]))) for row in rows]
        return Ranking(candidates, method, json.loads(terms), speakers)

    def _scopes(self, viewer: Viewer, only: Filter) -> str:
        [(scopes,)] = self.store.query(
            "recall/scopes",
            agent=viewer.agent,
            workspace=str(viewer.workspace),
            audiences=viewer.audiences,
            shelves=only.shelves,
            is_owner=viewer.is_owner,
            every_chat=viewer.every_chat,
        )
        return str(scopes)

    def _by_meaning(
        self, pending: PendingMeaning, within: dict[str, Any], limit: int
    ) -> tuple[str, dict[str, Any]]:
        """The method that could be used, and its parameters for rank.sql."""
        try:
            vector, unrelated = self.embedder.finish(pending)
        except ModelUnavailable as reason:
            return f"keywords: {reason}", {"by_vector": "[]", "vector": None, "unrelated": 0}
        [(found,)] = self.store.query(
            "recall/by_vector",
            **within,
            vector=vector.values,
            code=vector.code,
            # A collection may lie in any cluster.
            probes=self.effort.probes if within["threads"] is None else 10**9,
            seeds=max(limit // 2, self.effort.vector_seeds),
        )
        return HYBRID, {"by_vector": found, "vector": vector.values, "unrelated": unrelated}
