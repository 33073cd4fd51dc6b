"""Runs the ranking in sql/recall/. Python only carries rows from one step to the next."""

import json
import math
import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from engine.access import Viewer
from engine.context import Context
from engine.errors import ModelUnavailable
from engine.index.draft import mark_of
from engine.index.vectors import model_in_use
from engine.models.classifier import as_parameters, classifier_for, shipped
from engine.models.embedding.embedder import QueryEmbedding
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, TELLING, Candidate, Filter, Ranking, as_shown_to
from engine.recall.spelling import completions, respellings
from engine.store.database import statement
from engine.text.terms import UNSPACED

if TYPE_CHECKING:
    from engine.index.quantize import Vector

Parameters = dict[str, Any]

# The bounds that keep a search's cost flat as the store grows. Most are for each scope.
_EFFORT = {
    "postings": 4000,  # keyword matches read
    "probes": 12,  # vector clusters read
    "recent_limit": 2000,  # passages read of each speaker that the query names
    "period_limit": 300,  # passages read of the days that a search is kept to
    "fact_limit": 400,  # facts read
    "seeds": 40,  # passages that each search offers
    "aside": 70,  # passages read that lie aside from the prompt
    "changes": 22,  # those of them that are judged
    "shortlist": 60,  # the best matches, which are judged
    "hits": 14,  # the very best, which bring their neighbours
}
_WITHOUT_A_MODEL: Parameters = {
    "vector": None,
    "unrelated": 0,
    **as_parameters("taste", None),
    **as_parameters("change", None),
    **as_parameters("subject", None),
}
_EVERY_CLUSTER = 10**9
_REPLY_WEIGHT = 0.4  # for a place on the shortlist: the assistant says much, and little of it is needed
_PAUSE_MS = 6 * 3_600_000
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Ranker:
    """For one query. The model starts on it at once, so other work is free until `rank` is called."""

    def __init__(self, context: Context, viewer: Viewer, query: Query, only: Filter) -> None:
        self._context, self._viewer, self._query, self._only = context, viewer, query, only
        self._store, self._identity = context.store, model_in_use(context.store)
        named = self._store.query("recall/speakers", agent=viewer.agent, terms=query.terms)
        scopes = self._scopes() if named else {}
        self._named = sorted({(speaker, term) for scope, speaker, term in named if scope in scopes})
        self._names = [term for _, term in self._named]
        self._pending = context.embedder.start(query.without(self._names), self._identity)

    def rank(self, limit: int, least: float = 0) -> Ranking:
        """Gives up to `limit` candidates. All but the first few have a probability of `least`."""
        with self._store.reading():
            ranking, given = self.gather(limit)
            fit = statement("recall/fitted_hybrid" if ranking.method == HYBRID else "recall/fitted_keywords")
            sql = ranking_sql(fit, statement("recall/rank"))
            rows: list[Any] = self._store.connection.execute(sql, given | {"least": least}).fetchall()
        candidates = [as_shown_to(self._viewer, Candidate(*row[:-1])) for row in rows]
        return replace(ranking, candidates=candidates, chance=rows[0][-1] if rows else 0)

    def gather(self, limit: int = 0) -> tuple[Ranking, Parameters]:
        """Runs the searches. Gives a ranking with no candidates yet, and the parameters that judge them."""
        query, scopes = self._query, self._scopes()
        given = self._parameters(limit, json.dumps([*scopes]))
        found = self._search("keyword", given)
        singled_out = self._search("date", given) if query.periods else []
        by_wording = _chances(query, None, None)
        try:
            method, embedding = HYBRID, self._context.embedder.finish(self._pending)
        except ModelUnavailable as reason:
            method, embedding = f"keywords: {reason}", None
            found = self._search("keyword", given | {"seeds": 2 * given["seeds"]})  # there is time for more

        chances = by_wording | _chances(query, self._identity, embedding) if embedding else by_wording
        given |= {
            "worded_so": _bounded_odds(by_wording["memory"]),
            "needs_memory": _bounded_odds(chances["memory"]),
            "wants_advice": chances["advice"],
            "only_tells": sum(chances.get(label, 0) for label in TELLING),
            "about_assistant": chances["assistant"] ** 2,
            "reply_weight": max(given["reply_weight"], chances["assistant"] ** 2),
        }
        if embedding and self._identity:
            near, aside = self._search_by_meaning(self._identity, embedding, given, scopes)
            found, singled_out = found + near, singled_out + aside
        singled_out += self._search("reading", given)
        idfs = {term: idf for term, _, idf, _ in json.loads(given["idfs"])}
        ranking = Ranking([], method, 0, chances, idfs, given["scopes"], given["vector"])
        return ranking, given | {"found": json.dumps(found), "singled_out": json.dumps(singled_out)}

    def _scopes(self) -> dict[int, bool]:
        """Those that the caller may see, and whether each holds the assistant's replies."""
        viewer, shelves = self._viewer, self._only.shelves
        rows = self._store.query(
            "recall/scopes", agent=viewer.agent, workspace=self._context.notes.name, shelves=shelves
        )
        return {scope: replies for scope, agent, audience, replies in rows if viewer.may_see(agent, audience)}

    def _parameters(self, limit: int, scopes: str) -> Parameters:
        """Those that are known before anything is searched. A model's stand at nothing until it answers."""
        query, only, in_project = self._query, self._only, self._viewer.project is not None
        marks, (since, until) = list(map(mark_of, query.terms)), only.period or (None, None)
        seeds, wants_replies = max(limit // 2, _EFFORT["seeds"]), in_project or only.is_search
        return {
            **_EFFORT,
            **_WITHOUT_A_MODEL,
            **self._idfs(scopes),
            "scopes": scopes,
            "limit": limit,
            "shortlist": max(limit, _EFFORT["shortlist"]),
            "seeds": seeds,
            "reply_seeds": seeds if wants_replies else seeds // 2,
            "reply_weight": 1 if wants_replies else _REPLY_WEIGHT,
            "probes": _EFFORT["probes"] if only.threads is None else _EVERY_CLUSTER,  # one may be in any
            "threads": None if only.threads is None else json.dumps(only.threads),
            "hidden_from": only.hidden[0],
            "hidden_to": only.hidden[1],
            "now": only.as_of or self._store.now(),
            "as_of": only.as_of,
            "since": since,
            "until": until,
            "include_history": only.include_history,
            "is_search": only.is_search,
            "in_project": in_project,
            "pause": _PAUSE_MS,
            "prompt": query.text,
            "is_question": query.is_question,
            "is_unspaced": _UNSPACED.search(query.text) is not None,
            "bytes_a_character": len(query.text.encode(errors="replace")) / max(len(query.text), 1),
            "speakers": json.dumps([speaker for speaker, _ in self._named]),
            "periods": json.dumps(query.periods),
            "marks": b"".join(marks),
            "pairs": json.dumps([(first + second).hex() for first, second in pairwise(marks)]),
        }

    def _idfs(self, scopes: str) -> Parameters:
        store, typed = self._store, self._query.terms
        terms = completions(store, scopes, typed) if self._only.is_unfinished else typed
        respelt = respellings(store, scopes, terms)
        hashes = {term: mark_of(term).hex() for term in [*terms, *respelt]}
        [(idfs, query_idf, unique_idf)] = store.query(
            "recall/idf", scopes=scopes, terms=hashes, names=self._names, respellings=respelt
        )
        return {"idfs": idfs, "query_idf": max(query_idf, 1), "unique_idf": max(unique_idf, 1)}

    def _search(self, by: str, given: Parameters) -> list[int]:
        return list(json.loads(self._store.connection.execute(statement(f"recall/by_{by}"), given).get))

    def _search_by_meaning(
        self, identity: str, embedding: QueryEmbedding, given: Parameters, scopes: dict[int, bool]
    ) -> tuple[list[int], list[int]]:
        """Gives what is near the prompt, and what lies aside from it. Adds its probes to `given`."""
        from engine.index.centroids import Centroids  # a keyword search does without numpy
        from engine.recall import directions

        centroids = Centroids(self._store)

        def near(vector: "Vector", seeds: int, *, in_replies: bool = False) -> list[int]:
            own = [scope for scope, holds_replies in scopes.items() if holds_replies == in_replies]
            probes = given["probes"] * min(seeds, given["seeds"]) // given["seeds"]
            clusters = json.dumps(centroids.nearest(vector, own, probes))
            return self._search("vector", given | {"clusters": clusters, "seeds": seeds, "code": vector.code})

        subject = directions.what_it_is_about(identity, embedding)
        given |= {"vector": subject.values, "unrelated": embedding.unrelated}
        found = near(subject, given["seeds"]) + near(subject, given["reply_seeds"], in_replies=True)
        if not (further := directions.directions_for(identity, subject, given["wants_advice"])):
            return found, []
        for name, probe in further.probes.items():
            given |= as_parameters(name, probe)
        aside = {"aside": json.dumps(near(further.aside, given["aside"])), "direction": further.aside.values}
        return found, self._search("change", given | aside)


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
