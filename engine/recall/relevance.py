"""Whether a prompt needs memory at all, and whether one candidate bears on it.

A score only orders candidates: the best of a poor lot scores like any other best. These tests use the
two absolute measures instead. The bars were set on the dev half of benchmarks/data/prompts.jsonl.
"""

import math
import re
from typing import NamedTuple

from engine.recall.query import Query
from engine.recall.ranking import HYBRID, Candidate, Ranking
from engine.text.prompts import is_personal, refers_to_past


class _Bar(NamedTuple):
    """What a candidate's similarity and coverage must add up to."""

    hybrid: float
    keywords_only: float


_ABOUT_THE_PAST = _Bar(0.2, 0.05)
_PERSONAL = _Bar(0.35, 0.15)
_IMPERSONAL = _Bar(0.68, 0.51)  # one word of two is not enough
_SHARE_AT_THE_BAR = 0.25
_FULL_AT = 1.5  # times the bar
_BEST_FEW = 10
_SIMILAR = 0.25
_FEW_RIVALS = 100
_LUCK_PER_TENFOLD = 0.2
# Capitalised, though it does not open a sentence.
_NAME = re.compile(r"(?<=[\w,] )[A-ZА-Я][a-zа-я]{2,}+|[A-Z][a-z]{2,}+(?=[\u3400-\u9fff])")


def share_earned(query: Query, ranking: Ranking) -> float:
    """How much of a packet the prompt may fill: 0 if it needs no memory.

    The more plainly it is about its speaker's own life and work, the weaker a match will do.
    """
    best = ranking.candidates[:_BEST_FEW]
    if refers_to_past(query.text) or ranking.speakers:
        if any(found.signals.date for found in best):
            return 1
        bar = _ABOUT_THE_PAST
    elif is_personal(query.text) or _names_something_known(query, best):
        bar = _PERSONAL
    else:
        bar = _IMPERSONAL
    least = bar.hybrid if ranking.method == HYBRID else bar.keywords_only
    margin = (max(map(_strength, best), default=0) / least - 1) / (_FULL_AT - 1)
    return 0 if margin < 0 else min(_SHARE_AT_THE_BAR + (1 - _SHARE_AT_THE_BAR) * margin, 1)


def _strength(found: Candidate) -> float:
    """Discounted for luck: the more passages there are, the better the best of them matches anything."""
    luck = _LUCK_PER_TENFOLD * math.log10(max(found.rivals / _FEW_RIVALS, 1))
    return (found.similarity + found.coverage) / (1 + luck)


def _names_something_known(query: Query, best: list[Candidate]) -> bool:
    names = _NAME.findall(query.text)
    return any(name in found.text for found in best if found.origin != "assistant" for name in names)


def matches(found: Candidate) -> bool:
    """By its own words, meaning or date, or as the answer to a question that does."""
    return bool(found.coverage or found.similarity >= _SIMILAR or found.signals.date or found.signals.answer)
