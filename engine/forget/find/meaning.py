"""Finds paraphrases for a preview's list, where there is an embedding model."""

from dataclasses import replace

from engine.context import Context
from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Filter, Ranker

_CANDIDATES = 30
_MOST_LISTED = 10
_LEAST_SIMILARITY = 0.3  # half way from unrelated texts to related ones


def near_in_meaning(context: Context, text: str) -> list[str]:
    """List the refs of the passages that say most nearly the same as a text, in any of the agent's chats."""
    store, viewer = context.store, replace(context.viewer, every_chat=True)
    ranker = Ranker(store, context.embedder)
    ranking = ranker.rank(viewer, Query.parse(text, store), Filter(include_history=True), _CANDIDATES)
    if ranking.method != HYBRID:
        return []
    nearest = sorted(ranking.candidates, key=lambda found: -found.similarity)[:_MOST_LISTED]
    return [found.ref for found in nearest if found.similarity >= _LEAST_SIMILARITY]
