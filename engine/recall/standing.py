"""Keeps a passage from misleading when it is served alone: by what has been replaced since, or by a "she"."""

from engine.access import Viewer
from engine.chats.antecedents import antecedent
from engine.common.refs import RefKind
from engine.notes.replaced import as_they_stand
from engine.recall.ranking import Candidate, Ranking, as_shown_to
from engine.recall.render import one_line
from engine.store.database import Store
from engine.text.terms import terms


def as_served(store: Store, viewer: Viewer, ranking: Ranking) -> tuple[list[Candidate], set[int]]:
    """Gives the candidates as they now stand, and the ids of those that no longer hold at all.

    A fact that replaced a statement is as likely to be needed as the statement was.
    """
    standings = as_they_stand(store, viewer, [found.id for found in ranking.candidates])
    candidates, outdated = {found.id: found for found in ranking.candidates}, set()
    for passage_id, standing in standings.items():
        found = candidates[passage_id]
        has_lost_its_match = found.coverage and ranking.idfs.keys().isdisjoint(terms(standing.text))
        if not standing.text or has_lost_its_match:
            outdated.add(passage_id)
        else:
            candidates[passage_id] = found._replace(text=standing.text)
        for row in store.query(
            "recall/successors", facts=standing.successors, scopes=ranking.scopes, now=store.now()
        ):
            successor = as_shown_to(viewer, Candidate._make((*row, *found[len(row) :])))
            if successor.id not in candidates or candidates[successor.id].probability < found.probability:
                candidates[successor.id] = successor
    return sorted(candidates.values(), key=lambda found: -found.probability), outdated


def with_its_subject(store: Store, found: Candidate, quote: str) -> str:
    """Puts before "She can't have gluten" the sentence that says who she is."""
    if found.origin not in ("owner", "person") or not found.ref.startswith(RefKind.MESSAGE):
        return quote
    who = antecedent(store, int(found.ref.removeprefix(RefKind.MESSAGE)), quote)
    return f"{one_line(who)} … {quote.removeprefix('…')}" if who else quote
