"""Finds the messages that state a value which has since been corrected, so that none reads as current."""

from collections.abc import Sequence

from engine.recall.ranking import Candidate
from engine.store.database import Store
from engine.text.terms import terms

_SHARED_WITH_OLD_VALUE = 0.6


def outdated(store: Store, candidates: Sequence[Candidate]) -> set[int]:
    """The ids of the candidates that are history: expired and superseded facts, and what repeats one."""
    history = [found for found in candidates if found.is_history]
    ids = {found.id for found in history}
    if not history:
        return ids
    for old, current, corrected_at in store.query("recall/corrections", ids=[f.fact_id for f in history]):
        old_terms, current_terms = set(terms(old)), set(terms(current))
        for found in candidates:
            is_earlier = found.fact_id is None and found.at is not None and found.at <= corrected_at
            if is_earlier and _states(set(terms(found.text)), old_terms, current_terms):
                ids.add(found.id)
    return ids


def _states(said: set[str], old: set[str], current: set[str]) -> bool:
    """It has most of the old value's words, and is nearer to it than to the current one."""
    favours_old = len(said & (old - current)) > len(said & (current - old))
    return favours_old and len(said & old) >= _SHARED_WITH_OLD_VALUE * len(old)
