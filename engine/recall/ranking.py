"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.errors import ModelUnavailable
from engine.index.draft import Shelf
from engine.index.embedder import Embedder
from engine.index.vectors import model_in_use
from engine.recall.query import Query
from engine.store.audience import Viewer
from engine.store.database import Store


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
    part: int
    is_history: bool
    path: str | None
    line: int | None
    fact_id: int | None
    score: float
    keyword: float
    cosine: float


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
    method: str


@dataclass(frozen=True)
class Ranker:
    store: Store
    embedder: Embedder

    def rank(self, viewer: Viewer, query: Query, only: Filter, limit: int) -> Ranking:
        store = self.store
        with store.reading():
            model = model_in_use(store)
            embedding = self.embedder.start(query.text) if model else None
            [(scopes,)] = store.query(
                "recall/scopes",
                agent=viewer.agent,
                workspace=str(viewer.workspace),
                audiences=viewer.audiences,
                shelves=only.shelves,
                is_owner=viewer.is_owner,
                every_chat=viewer.every_chat,
            )
            within = {
                "scopes": scopes,
                "threads": only.threads,
                "hidden_from": only.hidden[0],
                "hidden_to": only.hidden[1],
                "seeds": max(limit, 60),
            }
            [(by_keyword, _speakers)] = store.query(
                "recall/by_keyword", **within, terms=query.terms, postings=3000, speaker_word=0.1
            )
            vector, by_vector, method = None, "[]", "hybrid"
            try:
                if not embedding:
                    raise ModelUnavailable("nothing is embedded yet; run `engine embed`")
                found = self.embedder.finish(embedding)
                if self.embedder.model().identity != model:
                    raise ModelUnavailable("the vectors are another model's; run `engine embed --all`")
                vector = found.values
                [(by_vector,)] = store.query("recall/by_vector", **within, code=found.code, probes=32)
            except ModelUnavailable as error:
                method = f"keywords: {error}"
            rows = store.query(
                "recall/rank",
                by_keyword=by_keyword,
                by_vector=by_vector,
                vector=vector,
                now=only.as_of or store.now(),
                include_history=only.include_history,
                as_of=only.as_of,
                limit=limit,
            )
        return Ranking([c for c in map(Candidate._make, rows) if c.keyword or c.cosine > 0.3], method)
