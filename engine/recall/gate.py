"""Whether a prompt needs memory at all, and how much of a packet it has earned.

With a model, a probe judges the prompt's phrasing, and the strength of the evidence tips the balance.
Without one, cue words set a bar that the evidence must clear.
"""

import re
from typing import NamedTuple

from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Candidate, Ranking
from engine.recall.relevance import only_asks, strength
from engine.text.prompts import is_personal, non_topics, refers_to_past

_BEST_FEW = 10


class Need(NamedTuple):
    memory: bool  # session state and lessons are due
    share: float  # of the packet's room, for ranked lines


class GateWeights(NamedTuple):
    """The log-odds that a prompt needs memory. `python -m benchmarks fit` fits them."""

    phrasing: float = 1.0
    strength: float = 4.0
    cue: float = 3.0
    bias: float = -1.5


WEIGHTS = GateWeights()
_SHARE_IN_DOUBT = 0.5
_BEYOND_DOUBT = 2.0  # in log-odds

# When one passage holds rare words of the prompt that no other does, little else is wanted.
_LEAD_THAT_SHRINKS = 0.3  # counted in terms that occur only once
_SHRINK_PER_LEAD = 3.0
_LEAST_SHARE = 0.25


class _Bar(NamedTuple):
    """The strength that a candidate needs."""

    hybrid: float  # with a model whose probes are unsure, or not fitted yet
    keywords_only: float


_ABOUT_THE_PAST = _Bar(0.2, 0.05)
_PERSONAL = _Bar(0.35, 0.15)
_IMPERSONAL = _Bar(0.68, 0.51)  # one word of two is not enough
_FULL_AT = 1.5  # times the bar
# Capitalised, though it does not open a sentence.
_NAME = re.compile(r"(?<=[\w,] )[A-ZА-Я][a-zа-я]{2,}+|[A-Z][a-z]{2,}+(?=[\u3400-\u9fff])")


def judge(query: Query, ranking: Ranking) -> Need:
    if ranking.intent.needs_memory is None:
        return _judge_by_cues(query, ranking)
    log_odds = sum(weight * value for weight, value in zip(WEIGHTS, gate_inputs(query, ranking), strict=True))
    if log_odds < _BEYOND_DOUBT and not _has_phrasing_vector(ranking):
        return _judge_by_cues(query, ranking)
    if log_odds <= 0:
        return Need(ranking.intent.resumes_work, 0)
    certainty = min(_SHARE_IN_DOUBT + (1 - _SHARE_IN_DOUBT) * log_odds / _BEYOND_DOUBT, 1)
    return Need(True, min(certainty, _share_beside_the_best(query, ranking)))


def gate_inputs(query: Query, ranking: Ranking) -> tuple[float, float, float, float]:
    """What `GateWeights` multiplies."""
    best = max(map(strength, _evidence(query, ranking)), default=0)
    phrasing = ranking.intent.needs_memory or 0
    if ranking.speakers:  # the query was embedded without their names, and so sounds general
        phrasing = max(phrasing, 0)
    return phrasing, best, _asks_for_memory(query, ranking), 1


def _has_phrasing_vector(ranking: Ranking) -> bool:
    """A probe on the sentence vector errs more often, so it overrules the cue words only when it is sure."""
    return ranking.embedding is not None and ranking.embedding.phrasing != ranking.embedding.vector.values


def _asks_for_memory(query: Query, ranking: Ranking) -> bool:
    return bool(ranking.speakers) or refers_to_past(query.text)


def _evidence(query: Query, ranking: Ranking) -> list[Candidate]:
    """The same question, asked before, matches perfectly and proves nothing."""
    return [found for found in ranking.candidates[:_BEST_FEW] if not only_asks(found, query.text)]


def _share_beside_the_best(query: Query, ranking: Ranking) -> float:
    """A question about a person is exempt: its answer is often spread over many of their messages."""
    coverages = sorted((found.coverage for found in _evidence(query, ranking)), reverse=True)
    if ranking.speakers or len(coverages) < 2:
        return 1
    lead = (coverages[0] - coverages[1]) * coverages[0] * ranking.specificity
    return min(max(1 - _SHRINK_PER_LEAD * (lead - _LEAD_THAT_SHRINKS), _LEAST_SHARE), 1)


def _judge_by_cues(query: Query, ranking: Ranking) -> Need:
    """The more plainly a prompt is about its speaker's own life and work, the weaker a match will do."""
    best = ranking.candidates[:_BEST_FEW]
    if _asks_for_memory(query, ranking):
        if any(found.signals.date for found in best):
            return Need(True, 1)
        bar = _ABOUT_THE_PAST
    elif is_personal(query.text) or _names_something_known(query, best):
        bar = _PERSONAL
    else:
        bar = _IMPERSONAL
    least = bar.hybrid if ranking.method == HYBRID else bar.keywords_only
    margin = (max(map(strength, best), default=0) / least - 1) / (_FULL_AT - 1)
    if margin >= 0 and not _shares_only_everyday_words(ranking, bar):
        return Need(True, min(_LEAST_SHARE + (1 - _LEAST_SHARE) * margin, 1))
    is_general_question = bar is _IMPERSONAL and query.is_question and not ranking.intent.resumes_work
    return Need(not is_general_question, 0)


def _shares_only_everyday_words(ranking: Ranking, bar: _Bar) -> bool:
    """In a small memory even "last" is a rare word."""
    return ranking.method != HYBRID and bar is not _ABOUT_THE_PAST and non_topics().issuperset(ranking.terms)


def _names_something_known(query: Query, best: list[Candidate]) -> bool:
    names = _NAME.findall(query.text)
    return any(name in found.text for found in best if found.origin != "assistant" for name in names)
