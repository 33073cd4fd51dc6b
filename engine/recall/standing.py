"""Keeps a passage from misleading when it is served alone: by what has happened since, or by a "she"."""

from dataclasses import replace

from engine.access import Viewer
from engine.chats.antecedents import antecedent
from engine.common.refs import RefKind
from engine.context import Context
from engine.learn.plans.serving import ended
from engine.notes.replaced import Standing, as_they_stand
from engine.recall.ranking import Candidate, Ranking, as_shown_to
from engine.store.database import Store
from engine.text.split import on_one_line
from engine.text.terms import terms


def as_served(context: Context, viewer: Viewer, ranking: Ranking) -> Ranking:
    """Cuts what has been replaced out of the candidates, and says which of their plans have ended.

    A fact that replaced a statement is as likely to be needed as the statement was, and the owner's own words
    as the assistant's echo of them.
    """
    store, candidates = context.store, {found.id: found for found in ranking.candidates}
    if not candidates:
        return ranking
    with store.reading():
        for passage_id, standing in as_they_stand(store, viewer, list(candidates)).items():
            found = candidates[passage_id]
            candidates[passage_id] = _as_it_stands(found, standing, ranking)
            cut_words = {*terms(found.text)} - {*terms(standing.text)}
            if standing.text and found.coverage and cut_words.isdisjoint(ranking.idfs):
                continue  # it was found for what still holds
            facts = {"facts": standing.successors, "scopes": ranking.scopes, "now": store.now()}
            for row in store.query("recall/successors", **facts):
                successor = as_shown_to(viewer, Candidate._make((*row, *found[len(row) :])))
                if successor.id not in candidates or candidates[successor.id].probability < found.probability:
                    candidates[successor.id] = successor
    for passage_id, mark in ended(context, viewer, list(candidates)).items():
        found = candidates[passage_id]
        candidates[passage_id] = found._replace(text=f"{found.text} {mark}", is_amended=True)
    said = [found for found in candidates.values() if found.origin == "owner" and len(found.text) >= 20]
    for echo in [found for found in candidates.values() if found.origin == "assistant"]:
        for found in (
            each for each in said if each.text in echo.text and len(echo.text) < 3 * len(each.text)
        ):
            likelier = max(candidates[found.id].probability, echo.probability)
            candidates[found.id] = found._replace(probability=likelier)
            candidates[echo.id] = echo._replace(probability=min(found.probability, echo.probability) / 2)
    return replace(ranking, candidates=sorted(candidates.values(), key=lambda found: -found.probability))


def _as_it_stands(found: Candidate, standing: Standing, ranking: Ranking) -> Candidate:
    has_lost_its_match = found.coverage and ranking.idfs.keys().isdisjoint(terms(standing.text))
    if not standing.text or has_lost_its_match:
        return found._replace(is_history=True)
    return found._replace(text=standing.text, is_amended=True)


def with_its_subject(store: Store, found: Candidate, quote: str) -> str:
    """Puts before "She can't have gluten" the sentence that says who she is."""
    if found.origin not in ("owner", "person") or not found.ref.startswith(RefKind.MESSAGE):
        return quote
    who = antecedent(store, int(found.ref.removeprefix(RefKind.MESSAGE)), quote)
    return f"{on_one_line(who)} … {quote.removeprefix('…')}" if who else quote
