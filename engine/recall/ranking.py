"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.access import Viewer
from engine.errors import ModelUnavailable
from engine.index.draft import Shelf, mark_of
from engine.index.embedder import Embedder, PendingMeaning
from engine.index.vectors import model_in_use
from engine.recall.query import Query
from engine.recall.weights import Effort, Weights
from engine.store.database import Store
from engine.workspace.identity import workspace_id

HYBRID = "hybrid"
_EVERY_CLUSTER = 10**9

Parameters = dict[str, Any]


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
    rivals: int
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
            marks = {term: mark_of(term).hex() for term in query.terms}
            [(rarities, query_rarity)] = store.query(
                "recall/rarities", scopes=scopes, terms=marks, names=names
            )
            given = {
                "scopes": scopes,
                "threads": only.threads,
                "hidden_from": only.hidden[0],
                "hidden_to": only.hidden[1],
                "rarities": rarities,
                "query_rarity": query_rarity,
                "speakers": speakers,
                "periods": query.periods,
            }
            # The query is being embedded meanwhile.
            found = [
                self._seeds(
                    "keyword", given, max(limit // 2, effort.keyword_seeds), postings=effort.postings
                ),
                self._seeds("date", given, effort.date_seeds),
            ]
            method, meaning = self._meaning(pending)
            given |= meaning
            if method == HYBRID:
                probes = (
                    effort.probes if only.threads is None else _EVERY_CLUSTER
                )  # a collection may be in any
                found.append(
                    self._seeds("vector", given, max(limit // 2, effort.vector_seeds), probes=probes)
                )
            if speakers:
                found.append(self._seeds("speaker", given, effort.speaker_seeds, lately=effort.lately))
            candidates = self._score(found, given, query, only, limit)
        return Ranking(candidates, method, [term for term, *_ in json.loads(rarities)], speakers)

    def _scopes(self, viewer: Viewer, only: Filter) -> str:
        notes = workspace_id(self.store, viewer.workspace)
        rows = self.store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=only.shelves)
        return json.dumps([scope for scope, agent, audience in rows if viewer.may_see(agent, audience)])

    def _meaning(self, pending: PendingMeaning) -> tuple[str, Parameters]:
        """The method that can be used, and the query's vector for it."""
        try:
            vector, unrelated = self.embedder.finish(pending)
        except ModelUnavailable as reason:
            return f"keywords: {reason}", {"vector": None, "unrelated": 0}
        return HYBRID, {"vector": vector.values, "code": vector.code, "unrelated": unrelated}

    def _seeds(self, search: str, given: Parameters, seeds: int, **bounds: int) -> str:
        [(ids,)] = self.store.query(f"recall/by_{search}", **given, **bounds, seeds=seeds)
        return str(ids)

    def _score(
        self, found: list[str], given: Parameters, query: Query, only: Filter, limit: int
    ) -> list[Candidate]:
        rows = self.store.query(
            "recall/rank",
            **given,
            **{f"w_{name}": weight for name, weight in vars(self.weights).items()},
            found=f"[{','.join(found)}]",
            asks_when=query.asks_when,
            asks_about_assistant=query.asks_about_assistant,
            now=only.as_of or self.store.now(),
            as_of=only.as_of,
            include_history=only.include_history,
            lenders=self.effort.lenders,
            limit=limit,
        )
        split = -len(Signals._fields)
        return [Candidate._make((*row[:split], Signals._make(row[split:]))) for row in rows]
