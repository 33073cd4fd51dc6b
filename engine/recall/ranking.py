"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

import json
import math
import re
from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.access import Viewer
from engine.errors import ModelUnavailable
from engine.index.draft import Shelf, mark_of
from engine.index.vectors import model_in_use
from engine.models.classifier import as_parameters, classifier_for, shipped
from engine.models.embedding.embedder import Embedder, QueryEmbedding
from engine.notes.folder import workspace_id
from engine.recall.query import Query
from engine.recall.spelling import completions, respellings
from engine.store.database import Store, statement
from engine.text.languages import Cue
from engine.text.terms import UNSPACED

if TYPE_CHECKING:
    from engine.index.quantize import Vector

HYBRID = "hybrid"
LEAST_CHANCE = 0.35
# The classifier's labels for a sentence that tells something, and asks for nothing.
TELLING = (
    *("identity", "home", "work", "people", "health", "things", "routine", "preference"),
    *("decision", "lesson", "order", "passing", "other"),
)
_EVERY_CLUSTER = 10**9
_REPLY_WEIGHT = 0.4  # for a place on the shortlist: the assistant says much, and little of it is needed
_PAUSE_MS = 6 * 3_600_000
_UNSPACED = re.compile(f"[{UNSPACED}]")

Parameters = dict[str, Any]


class Ground(IntFlag):
    """Why a line is likely to be needed. sql/recall/signals.sql sets all but the last two."""

    SAME_WORDS = 1
    SIMILAR_MEANING = 2
    NEXT_TO_A_MATCH = 4
    BY_THE_PERSON_NAMED = 8
    ON_THE_DAY_NAMED = 16
    STATES_A_TASTE = 32
    MAY_BE_A_LATER_CHANGE = 64
    ANSWERS_A_MATCH = 128
    ASKED_FOR = 256
    PINNED = 512

    def in_words(self) -> list[str]:
        return [str(ground.name).lower().replace("_", " ") for ground in self]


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
    digest: int  # of its text
    is_history: bool
    only_asks: bool  # a bare question, or this very prompt
    coverage: float  # the share of the query's idf that it holds
    similarity: float  # 0 for unrelated texts and 1 for the same, with any model
    grounds: int  # a `Ground`
    is_related: bool  # to the prompt at all. In a small memory, even a line that is not has a fair chance
    probability: float  # that the reply needs it
    is_amended: bool = False  # its text says what has happened since, which no excerpt may drop


@dataclass(frozen=True)
class Filter:
    shelves: tuple[Shelf, ...] = ("notes", "chat")
    threads: list[int] | None = None
    hidden: tuple[int, int] = (0, 0)  # a range of passage ids
    include_history: bool = False
    as_of: int | None = None
    period: tuple[int, int] | None = None  # from, and until just before
    is_search: bool = False  # somebody asked for it, and may be after a reply, or after these very words
    is_unfinished: bool = False  # the query's last word may be only the start of one


@dataclass(frozen=True)
class Effort:
    """The bounds that keep a search's cost flat as the store grows. Most are for each scope."""

    postings: int = 4000  # keyword matches read
    probes: int = 16  # vector clusters read
    recent_limit: int = 2000  # passages read of each speaker that the query names
    period_limit: int = 300  # passages read of the days that a search is kept to
    fact_limit: int = 400  # facts read
    seeds: int = 40  # passages that each search offers
    shortlist: int = 60  # the best matches, which are judged
    hits: int = 14  # the very best, which bring their neighbours


@dataclass(frozen=True)
class Ranking:
    candidates: list[Candidate]  # the likeliest first
    method: str  # HYBRID, or why keywords had to do
    chance: float = 0  # that memory holds anything that the reply needs
    chances: dict[str, float] = field(default_factory=dict)  # of each label that prompts can have
    idfs: dict[str, int] = field(default_factory=dict)  # of the terms that memory has, rarest first
    scopes: str = "[]"  # those searched, as a JSON list
    vector: bytes | None = None  # the prompt's

    @property
    def is_promising(self) -> bool:
        """Otherwise its candidates are only the best of a poor lot."""
        return self.chance >= LEAST_CHANCE


@dataclass(frozen=True)
class Ranker:
    store: Store
    embedder: Embedder
    effort: Effort = field(default_factory=Effort)

    def rank(self, viewer: Viewer, query: Query, only: Filter, limit: int) -> Ranking:
        with self.store.reading():
            ranking, given = self.gather(viewer, query, only, max(limit // 2, self.effort.seeds))
            fit = statement("recall/fitted_hybrid" if ranking.method == HYBRID else "recall/fitted_keywords")
            sql = ranking_sql(fit, statement("recall/rank"))
            bounds = {"limit": limit, "shortlist": max(limit, self.effort.shortlist)}
            rows: list[Any] = self.store.connection.execute(sql, given | bounds).fetchall()
        candidates = [as_shown_to(viewer, Candidate(*row[:-1])) for row in rows]
        return replace(ranking, candidates=candidates, chance=rows[0][-1] if rows else 0)

    def gather(self, viewer: Viewer, query: Query, only: Filter, seeds: int) -> tuple[Ranking, Parameters]:
        """Runs the searches. Gives a ranking with no candidates yet, and the parameters that judge them."""
        store, identity = self.store, model_in_use(self.store)
        scopes = self._scopes(viewer, only)
        visible = json.dumps(list(scopes))
        named = store.query("recall/speakers", scopes=visible, terms=query.terms)
        names = [term for _, term in named]
        pending = self.embedder.start(query.without(names), identity)
        wants_replies = viewer.project or only.is_search

        # While the query is being embedded, search by keyword and date.
        terms = completions(store, visible, query.terms) if only.is_unfinished else query.terms
        given = self._parameters(query, only) | self._idfs(visible, terms, names)
        given |= {
            "scopes": visible,
            "speakers": json.dumps([speaker for speaker, _ in named]),
            "seeds": seeds,
            "reply_seeds": seeds if wants_replies else seeds // 2,
            "in_project": viewer.project is not None,
        }
        found = self._search("keyword", given)
        singled_out = self._search("date", given) if query.periods else []
        by_wording = _chances(query, None, None)
        try:
            method, embedding = HYBRID, self.embedder.finish(pending)
        except ModelUnavailable as reason:
            method, embedding = f"keywords: {reason}", None
            found = self._search("keyword", given | {"seeds": 2 * seeds})  # there is time for more

        chances = by_wording | _chances(query, identity, embedding) if embedding else by_wording
        given |= {
            "worded_so": _bounded_odds(by_wording["memory"]),
            "needs_memory": _bounded_odds(chances["memory"]),
            "wants_advice": chances["advice"],
            "only_tells": sum(chances.get(label, 0) for label in TELLING),
            "about_assistant": chances["assistant"] ** 2,
            "reply_weight": 1 if wants_replies else max(_REPLY_WEIGHT, chances["assistant"] ** 2),
        }
        if embedding and identity:
            found += self._search_by_meaning(identity, embedding, given, scopes)
        singled_out += self._search("reading", given)
        idfs = {term: idf for term, _, idf, _ in json.loads(given["idfs"])}
        ranking = Ranking([], method, 0, chances, idfs, visible, given["vector"])
        return ranking, given | {"found": json.dumps(found), "singled_out": json.dumps(singled_out)}

    def _scopes(self, viewer: Viewer, only: Filter) -> dict[int, bool]:
        """Those that the caller may see, and whether each holds the assistant's replies."""
        notes = workspace_id(self.store, viewer.workspace)
        rows = self.store.query("recall/scopes", agent=viewer.agent, workspace=notes, shelves=only.shelves)
        return {scope: replies for scope, agent, audience, replies in rows if viewer.may_see(agent, audience)}

    def _idfs(self, scopes: str, terms: list[str], names: list[str]) -> Parameters:
        respelt = respellings(self.store, scopes, terms)
        hashes = {term: mark_of(term).hex() for term in [*terms, *respelt]}
        [(idfs, query_idf, unique_idf)] = self.store.query(
            "recall/idf", scopes=scopes, terms=hashes, names=names, respellings=respelt
        )
        return {"idfs": idfs, "query_idf": max(query_idf, 1), "unique_idf": max(unique_idf, 1)}

    def _parameters(self, query: Query, only: Filter) -> Parameters:
        """Those that are known before anything is searched. A model's stand at nothing until it answers."""
        marks = list(map(mark_of, query.terms))
        since, until = only.period or (None, None)
        return {
            **vars(self.effort),
            "is_question": query.is_question,
            "is_unspaced": _UNSPACED.search(query.text) is not None,
            "asks_when": Cue.ASKS_WHEN.found_in(query.text),
            **_WITHOUT_A_MODEL,
            "probes": self.effort.probes if only.threads is None else _EVERY_CLUSTER,  # one may be in any
            "threads": None if only.threads is None else json.dumps(only.threads),
            "hidden_from": only.hidden[0],
            "hidden_to": only.hidden[1],
            "now": only.as_of or self.store.now(),
            "as_of": only.as_of,
            "since": since,
            "until": until,
            "include_history": only.include_history,
            "pause": _PAUSE_MS,
            "prompt": query.text,
            "is_search": only.is_search,
            "bytes_a_character": len(query.text.encode(errors="replace")) / max(len(query.text), 1),
            "periods": json.dumps(query.periods),
            "marks": b"".join(marks),
            "pairs": json.dumps([(first + second).hex() for first, second in pairwise(marks)]),
        }

    def _search(self, by: str, given: Parameters) -> list[int]:
        return list(json.loads(self.store.connection.execute(statement(f"recall/by_{by}"), given).get))

    def _search_by_meaning(
        self, identity: str, embedding: QueryEmbedding, given: Parameters, scopes: dict[int, bool]
    ) -> list[int]:
        """Gives what is near the prompt. Adds its probes to `given`, and what lies aside from it."""
        from engine.recall import directions  # a keyword search does without numpy

        def near(vector: "Vector", *, in_replies: bool = False) -> list[int]:
            seeds = given["reply_seeds" if in_replies else "seeds"]
            own = json.dumps(
                [scope for scope, holds_replies in scopes.items() if holds_replies == in_replies]
            )
            bounds = {"scopes": own, "seeds": seeds, "probes": given["probes"] * seeds // given["seeds"]}
            return self._search("vector", given | bounds | {"vector": vector.values, "code": vector.code})

        subject = directions.what_it_is_about(identity, embedding)
        given |= {"vector": subject.values, "unrelated": embedding.unrelated}
        if further := directions.directions_for(identity, subject, given["wants_advice"]):
            given |= {"can_change": further.can_change, "aside": json.dumps(near(further.aside))}
            for name, probe in further.probes.items():
                given |= as_parameters(name, probe)
        return near(subject) + near(subject, in_replies=True)


_WITHOUT_A_MODEL: Parameters = {
    "vector": None,
    "aside": "[]",
    **dict.fromkeys(("unrelated", "can_change"), 0),
    **as_parameters("taste", None),
    **as_parameters("change", None),
    **as_parameters("subject", None),
}


@cache
def ranking_sql(*parts: str) -> str:
    """Joins signals.sql and its sequels, without the padding: apsw keeps no statement over 16 KB."""
    sql = re.sub(r"--.*", "", "\n".join([statement("recall/signals"), *parts]))
    return re.sub(r" ?([-+*/=,()<>]) ?", r"\1", " ".join(sql.split()))


def _chances(query: Query, identity: str | None, embedding: QueryEmbedding | None) -> dict[str, float]:
    """Asks the classifier what kind of prompt this is: by its embedding, or else by its wording."""
    chances: dict[str, float] = {}
    for name in ("prompts", "prompts_agenda", *["sentences"] * (not query.is_question)):
        if embedding and (classifier := classifier_for(identity, name)):
            chances |= classifier.probabilities(embedding.vector.values, embedding.phrasing)
        elif not embedding and shipped(name).by_wording:
            chances |= shipped(name).classify(None, query.text)
    return chances


def _bounded_odds(chance: float) -> float:
    return math.log((chance + 0.002) / (1.002 - chance)) / 3


def as_shown_to(viewer: Viewer, found: Candidate) -> Candidate:
    """Sharing a fact shares neither the name of its file nor the headings above it."""
    if found.fact_id is None or viewer.sees_personal or viewer.is_circle:
        return found
    return found._replace(path=None, line=None, context="")
