"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.access import Viewer
from engine.errors import ModelUnavailable
from engine.index.draft import Shelf, mark_of
from engine.index.probes import as_parameters, load_probes
from engine.index.vectors import model_in_use
from engine.models.embedding.embedder import Embedder, PendingEmbedding, QueryEmbedding
from engine.notes.sync.identity import workspace_id
from engine.recall.intent import Intent, read_intent
from engine.recall.query import Query
from engine.recall.spelling import completions, respellings
from engine.recall.weights import Constants, Effort, Weights
from engine.store.database import Store

HYBRID = "hybrid"
_EVERY_CLUSTER = 10**9
_CONSTANTS = vars(Constants())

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
    taste: float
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
    emptiness: float | None  # the log-odds that a short text is empty talk
    coverage: float  # the share of the query's idf that it holds
    similarity: float  # 0 for unrelated texts and 1 for the same, with any model
    scope_size: int
    score: float
    signals: Signals


@dataclass(frozen=True)
class Filter:
    shelves: tuple[Shelf, ...] = ("notes", "chat")
    threads: list[int] | None = None
    hidden: tuple[int, int] = (0, 0)  # a range of passage ids
    include_history: bool = False
    as_of: int | None = None
    period: tuple[int, int] | None = None  # from, and until just before
    is_unfinished: bool = False  # the query's last word may be only the start of one


@dataclass(frozen=True)
class Ranking:
    candidates: list[Candidate]
    method: str  # HYBRID, or why keywords had to do
    intent: Intent = field(default_factory=Intent)
    terms: list[str] = field(default_factory=list)  # those that occur in memory, rarest first
    speakers: list[str] = field(default_factory=list)  # those that the query names
    specificity: float = 0  # the query's idf, counted in terms that occur only once
    embedding: QueryEmbedding | None = None
    parameters: Parameters = field(default_factory=dict)  # of rank.sql, for other queries of the same search
    later_word: list[Candidate] = field(default_factory=list)  # may update the best candidates

    @property
    def considered(self) -> list[Candidate]:
        """The candidates, and then whatever else is in the later word."""
        return list({found.id: found for found in [*self.candidates, *self.later_word]}.values())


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

            # While the query is being embedded, search by keyword and date.
            wanted = completions(store, scopes, query.terms) if only.is_unfinished else query.terms
            idfs, query_idf, unique_idf = self._idfs(scopes, wanted, names)
            given = self._parameters(query, only) | {
                "scopes": scopes,
                "speakers": speakers,
                "idfs": idfs,
                "query_idf": max(query_idf, 1),
            }
            found = [
                self._seeds("keyword", given, max(limit // 2, effort.keyword_seeds)),
                self._seeds("date", given, effort.date_seeds),
            ]
            prompt_probes = load_probes(store, "prompts")

            method, embedding = self._embedding(pending)
            intent = read_intent(query.text, embedding.phrasing if embedding else None, prompt_probes)
            given |= {
                "asks_about_assistant": intent.asks_about_assistant,
                "wants_advice": intent.wants_advice,
            }
            if embedding:
                vector = embedding.vector
                given |= {"vector": vector.values, "code": vector.code, "unrelated": embedding.unrelated}
                found.append(self._seeds("vector", given, max(limit // 2, effort.vector_seeds)))
            if only.period:
                found.append(self._seeds("period", given, effort.keyword_seeds))
            if speakers:
                found.append(self._seeds("speaker", given, effort.speaker_seeds))
            candidates = self._score(given | {"found": f"[{','.join(found)}]", "limit": limit})
        if not viewer.is_owner and not viewer.audience.startswith(("guild:", "project:")):
            candidates = list(map(_without_place, candidates))
        terms = [term for term, *_ in json.loads(idfs)]
        return Ranking(
            candidates, method, intent, terms, speakers, query_idf / (unique_idf or 1), embedding, given
        )

    def measure(self, ranking: Ranking, passage_ids: list[int]) -> list[Candidate]:
        """Loads more passages as candidates of the same search. Scores compare only among themselves."""
        alone = {"found": [passage_ids], "top_hits": 0, "limit": len(passage_ids)}
        return self._score(ranking.parameters | alone)

    def _scopes(self, viewer: Viewer, only: Filter) -> str:
        notes = workspace_id(self.store, viewer.workspace)
        rows = self.store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=only.shelves)
        return json.dumps([scope for scope, agent, audience in rows if viewer.may_see(agent, audience)])

    def _idfs(self, scopes: str, terms: list[str], names: list[str]) -> tuple[str, float, float]:
        respelt = respellings(self.store, scopes, terms)
        hashes = {term: mark_of(term).hex() for term in [*terms, *respelt]}
        [(idfs, query_idf, unique_idf)] = self.store.query(
            "recall/idf", scopes=scopes, terms=hashes, names=names, respellings=respelt
        )
        return idfs, query_idf, unique_idf

    def _parameters(self, query: Query, only: Filter) -> Parameters:
        """Those that are known before anything is searched."""
        probes = load_probes(self.store, "statements")
        return {
            **_CONSTANTS,
            **vars(self.effort),
            **{f"w_{name}": weight for name, weight in vars(self.weights).items()},
            **as_parameters("taste", probes.get("taste")),
            **as_parameters("empty", probes.get("empty")),
            "probes": self.effort.probes
            if only.threads is None
            else _EVERY_CLUSTER,  # a thread may be in any
            "threads": only.threads,
            "hidden_from": only.hidden[0],
            "hidden_to": only.hidden[1],
            "now": only.as_of or self.store.now(),
            "as_of": only.as_of,
            "since": only.period and only.period[0],
            "until": only.period and only.period[1],
            "include_history": only.include_history,
            "periods": query.periods,
            "asks_when": query.asks_when,
            "vector": None,
            "unrelated": 0,
        }

    def _embedding(self, pending: PendingEmbedding) -> tuple[str, QueryEmbedding | None]:
        """Waits for the query's embedding, and names the method that can be used."""
        try:
            return HYBRID, self.embedder.finish(pending)
        except ModelUnavailable as reason:
            return f"keywords: {reason}", None

    def _seeds(self, search: str, given: Parameters, seeds: int) -> str:
        [(ids,)] = self.store.query(f"recall/by_{search}", **given, seeds=seeds)
        return str(ids)

    def _score(self, parameters: Parameters) -> list[Candidate]:
        split = -len(Signals._fields)
        rows = self.store.query("recall/rank", **parameters)
        return [Candidate._make((*row[:split], Signals._make(row[split:]))) for row in rows]


def _without_place(found: Candidate) -> Candidate:
    """Sharing a fact shares neither the name of its file nor the headings above it."""
    return found._replace(path=None, line=None, context="") if found.fact_id else found
