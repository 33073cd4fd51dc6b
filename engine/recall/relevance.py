"""Whether a prompt needs memory at all, and whether one candidate bears on it.

A score only orders candidates: the best of a poor lot scores like any other best. These tests use the
two absolute measures instead. The bars were set on the dev half of benchmarks/data/prompts.jsonl.
"""

from typing import NamedTuple

from engine.recall.query import Query
from engine.recall.ranking import Candidate, Ranking
from engine.text.prompts import is_personal, refers_to_past


class Bar(NamedTuple):
    """Reaching either is enough."""

    similarity: float
    coverage: float

    def is_met_by(self, candidate: Candidate) -> bool:
        return candidate.similarity >= self.similarity or candidate.coverage >= self.coverage


_ABOUT_THE_PAST = Bar(similarity=0.2, coverage=0.1)
_PERSONAL = Bar(similarity=0.3, coverage=0.3)
_IMPERSONAL = Bar(similarity=0.5, coverage=0.6)
_ONE_LINE = Bar(similarity=0.25, coverage=0.01)
_BEST_FEW = 10


def needs_memory(query: Query, ranking: Ranking) -> bool:
    best = ranking.candidates[:_BEST_FEW]
    if refers_to_past(query.text) or ranking.speakers:
        return any(_ABOUT_THE_PAST.is_met_by(found) or found.signal("date") for found in best)
    bar = _PERSONAL if is_personal(query.text) else _IMPERSONAL
    return any(map(bar.is_met_by, best))


def matches(candidate: Candidate) -> bool:
    """By its own words, meaning or date, or as the answer to a question that does."""
    return _ONE_LINE.is_met_by(candidate) or bool(candidate.signal("date") or candidate.signal("answer"))
