"""The open conflicts, as the owner is shown them and rules on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.access import Viewer
from engine.common.refs import RefKind, id_in
from engine.learn.profile.entries import ProfileEntry, said_in_chat
from engine.notes.edit import retiring
from engine.notes.folder import Workspace
from engine.notes.format.statement import Statement
from engine.notes.listing import FactFilter, ListedFact, list_facts, readers_of
from engine.notes.statements import places_of
from engine.store.audit import Cause, rule

_MOST_COMPARED = 2_000  # of the newest statements from chat


@dataclass(frozen=True)
class OpenConflict:
    id: int
    ref: str
    reason: str
    earlier: ListedFact
    later: ListedFact


def said_sides(workspace: Workspace, viewer: Viewer) -> list[ProfileEntry]:
    """The entries of the profile that were only said in chat, oldest first."""
    return list(said_in_chat(workspace, viewer, limit=_MOST_COMPARED))[::-1]


def open_rows(workspace: Workspace) -> list[Any]:
    """The id, both refs and reason of each conflict on which nobody has ruled."""
    return workspace.store.query("conflicts/open", workspace=workspace.name, now=workspace.store.now())


def open_conflicts(workspace: Workspace, viewer: Viewer, of: str | None = None) -> list[OpenConflict]:
    """Lists those whose sides both hold and may be seen by the caller. `of` is the ref of one side."""
    with workspace.store.reading():
        rows = [
            (id, why, refs.split()) for id, refs, why in open_rows(workspace) if of in (None, *refs.split())
        ]
        ids = {id_in(ref, RefKind.FACT) for _, _, refs in rows for ref in refs}
        facts = (fact for id in filter(None, ids) for fact in list_facts(workspace, FactFilter(id=id)))
        sides = {fact.ref: fact for fact in facts if viewer.may_see(*readers_of(fact))}
        for said in said_sides(workspace, viewer) if None in ids else ():
            sides[said.ref] = ListedFact(said.ref, said.text, path="a chat", stated=said.date)
    return [
        OpenConflict(id, f"c{id}", why, sides[earlier], sides[later])
        for id, why, (earlier, later) in rows
        if earlier in sides and later in sides
    ]


def keep_both(workspace: Workspace, cause: Cause, conflict: OpenConflict) -> str:
    """Rules that both sides hold. Returns the ref of the change."""
    refs = [conflict.ref, conflict.earlier.ref, conflict.later.ref]
    before, after = ({"id": conflict.id, "both_hold": ruling} for ruling in (False, True))
    ruling: dict[str, Any] = {"query": "conflicts/rule", "before": before, "after": after}
    return rule(workspace.store, cause, workspace=workspace.name, refs=refs, **ruling).ref


def settle(
    workspace: Workspace, viewer: Viewer, cause: Cause, kept: ListedFact, losers: Sequence[str]
) -> str | None:
    """Retires some statements for another. If all were only said in chat, nothing is written to a file."""
    found = (place for ref in losers for place in places_of(workspace, viewer, ref))
    places = [place for place in dict.fromkeys(found) if place.ref != kept.ref]
    if kept.ref.startswith(RefKind.FACT):
        return retiring.remove(workspace, cause, places, kept.ref)
    if any(place.is_in_fact for place in places):
        return retiring.correct(workspace, viewer, cause, places, Statement(kept.text)).audit
    return retiring.remove(workspace, cause, places)
