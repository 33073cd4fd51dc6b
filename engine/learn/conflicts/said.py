"""Conflicts with a side that the owner only said in chat. They are judged by their wording."""

from collections.abc import Sequence

from engine.access import Viewer
from engine.learn.conflicts.finding import compare, current_facts
from engine.learn.conflicts.listing import OpenConflict
from engine.learn.profile.entries import said_in_chat
from engine.notes.edit import retiring
from engine.notes.folder import Workspace
from engine.notes.format.categories import category_of
from engine.notes.format.statement import Statement
from engine.notes.listing import FactFilter, ListedFact, list_facts, readers_of
from engine.notes.statements import places_of
from engine.store.audit import Cause
from engine.store.models import Fact

_MOST_COMPARED = 2_000  # of the newest statements


def find_said_conflicts(workspace: Workspace, viewer: Viewer) -> None:
    """Compares the profile's sentences with each other, and with the facts that the caller may see."""
    store = workspace.store
    with store.reading():
        said = dict(enumerate(_said(workspace, viewer), 1))
    if not said:
        return
    # They stand in for facts, under ids that no fact has.
    facts = [
        Fact(id=-number, text=each.text, category=each.category, stated_at=at)
        for number, (at, each) in said.items()
    ]
    facts += [fact for fact in current_facts(workspace) if viewer.may_see(*readers_of(fact))]
    suspicions = compare(workspace, sorted(facts, key=lambda fact: (fact.stated_at or 0, fact.id))).suspicions
    with store.writing():
        for each in suspicions:
            if min(each.earlier.id, each.later.id) < 0:
                refs = [
                    said[-side.id][1].ref if side.id < 0 else side.ref for side in (each.earlier, each.later)
                ]
                store.query("conflicts/add_said", said=" ".join(refs), reason=each.reason, now=store.now())


def said_conflicts(workspace: Workspace, viewer: Viewer) -> list[OpenConflict]:
    """Lists those whose sides both still hold."""
    with workspace.store.reading():
        rows = [(id, reason, said.split()) for id, reason, said in workspace.store.query("conflicts/said")]
        sides = {each.ref: each for _, each in _said(workspace, viewer)} if rows else {}
        for ref in {ref for _, _, refs in rows for ref in refs if ref.startswith("f")}:
            facts = list_facts(workspace, FactFilter(id=int(ref[1:])))
            sides |= {fact.ref: fact for fact in facts if viewer.may_see(*readers_of(fact))}
    return [
        OpenConflict(id, f"c{id}", reason, sides[earlier], sides[later])
        for id, reason, (earlier, later) in rows
        if earlier in sides and later in sides
    ]


def settle(
    workspace: Workspace, viewer: Viewer, cause: Cause, kept: ListedFact, losers: Sequence[str]
) -> str | None:
    """Retires some statements for another. If all were only said in chat, nothing is written to a file."""
    places = [place for ref in losers for place in places_of(workspace, viewer, ref)]
    if kept.ref.startswith("m") and not any(place.fact_id for place in places):
        return retiring.remove(workspace, cause, places)
    return retiring.correct(workspace, viewer, cause, places, Statement(kept.text, scope=kept.scope)).audit


def _said(workspace: Workspace, viewer: Viewer) -> list[tuple[int, ListedFact]]:
    return [
        (at, ListedFact.said(entry.ref, entry.text, category_of(entry.subject), entry.date))
        for at, entry in said_in_chat(workspace, viewer, limit=_MOST_COMPARED)
        if ":" in entry.ref  # one sentence
    ]
