"""Finds the candidates that state a value which has since been corrected, so that none reads as current."""

from collections.abc import Sequence

from engine.notes.corrections.judge import restates
from engine.recall.ranking import Candidate
from engine.store.database import Store
from engine.text.split import sentences


def outdated(store: Store, candidates: Sequence[Candidate]) -> set[int]:
    """Gives the ids of expired and superseded facts, corrected messages, and whatever repeats one of them.

    A corrected message of several sentences is not among them, since the others may still be true.
    """
    ids = {found.id for found in candidates if found.is_history}
    suspects = [found.id for found in candidates if found.is_history or found.fact_id is None]
    for passage_id, old, current, corrected_at in store.query("recall/corrections", ids=suspects):
        if passage_id not in ids and len(sentences(old)) > 1:
            continue
        for found in candidates:
            is_earlier = found.fact_id is None and found.at is not None and found.at <= corrected_at
            if is_earlier and restates(found.text, old, current):
                ids.add(found.id)
    return ids
