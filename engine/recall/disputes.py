"""The packet's sections for what is contradicted: both sides of a conflict, and corrections of messages."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from engine.common.refs import RefKind
from engine.recall.ranking import Ranking
from engine.recall.relevance import matches
from engine.recall.render import Section, one_line, quotation
from engine.store.database import Store

_BEST_FEW = 6
_MOST_DISPUTES = 4
_LONGEST_FACT = 300


def disputes(store: Store, ranking: Ranking) -> Iterator[Section]:
    """Gives a section for each dispute over one of the best candidates."""
    best = [found.id for found in ranking.candidates if matches(found) and found.origin != "assistant"]
    rows = store.query("recall/disputes", **ranking.parameters, ids=best[:_BEST_FEW]) if best else []
    for count, (ref, facts) in enumerate(groupby(rows, itemgetter(0))):
        if count == _MOST_DISPUTES:
            return
        lines = [
            quotation(fact, "undated" if at is None else str(store.day_of(at)), _shortened(one_line(text)))
            for _, fact, at, text in facts
        ]
        is_conflict = ref.startswith(RefKind.CONFLICT)
        title = f"Possible Conflict {ref}, Not Yet Settled" if is_conflict else f"Correction of {ref}"
        yield Section(title, "\n".join(lines), (f"dispute:{ref}:{lines[-1].split()[1]}",))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_FACT else f"{text[:_LONGEST_FACT]}…"
