"""Correcting or removing a statement wherever it stands.

A fact's line is edited. A chat or a note stays as it is, and gains a row that `replaced` reads, so that what
was only said in chat is not written into the workspace by being corrected.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.access import PROJECT, Viewer, fact_readers
from engine.common.refs import RefKind, id_in
from engine.notes.edit import editing
from engine.notes.edit.archive import lineage_key, supersede
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.remember import Outcome, remember
from engine.notes.folder import Workspace
from engine.notes.format.statement import Statement
from engine.notes.statements import Place
from engine.notes.sync.facts import get_fact
from engine.store import audit
from engine.store.audit import Cause
from engine.store.models import Audit


def correct(
    workspace: Workspace, viewer: Viewer, cause: Cause, places: Sequence[Place], statement: Statement
) -> Outcome:
    """Remembers the statement in place of the old one, or of the fact that corrected it before."""
    store = workspace.store
    with store.writing():
        facts = [place.ref for place in places if place.fact_id]
        earlier = store.query("notes/correction_of", **_key_of(places[0]))
        facts += [f"f{id}" for id, *marks in earlier if viewer.may_change(*fact_readers(*marks))]
        if not facts and not statement.scope:
            statement = statement.for_project(viewer.project or _only_project(places))
        outcome = remember(workspace, cause, statement, replaces=facts)
        if not outcome.ref:
            return outcome
        fact_id = id_in(outcome.ref, RefKind.FACT)
        return replace(outcome, audit=_retire(workspace, cause, places, fact_id, outcome.audit))


def remove(
    workspace: Workspace, cause: Cause, places: Sequence[Place], kept: str | None = None
) -> str | None:
    """Returns the ref of the change, or None if it was removed already. `kept` is a fact that replaces it."""

    def edit(pages: Pages) -> None:
        facts = [get_fact(workspace, place.ref) for place in places if place.fact_id]
        if kept and facts:
            successor = get_fact(workspace, kept)
            key = successor.key or lineage_key(facts[0])
            for fact in facts:
                supersede(pages, fact, key)
            if not successor.key:
                editing.give_key(*editing.find_entry(pages, successor), key)
            return
        for fact in facts:
            page, entry = editing.find_entry(pages, fact)
            page.delete(entry.start, entry.end)

    with workspace.store.writing():
        kept_id = id_in(kept, RefKind.FACT) if kept else None
        return _retire(workspace, cause, places, kept_id, change(workspace, cause, edit).audit)


def _retire(
    workspace: Workspace, cause: Cause, places: Sequence[Place], fact_id: int | None, change_ref: str | None
) -> str | None:
    """Notes the places as part of a change, or as a change of their own."""
    store = workspace.store
    given = {"workspace": workspace.name, "fact_id": fact_id, "now": store.now()}
    said = (_key_of(place) | given | {"audience": place.audience} for place in places if not place.fact_id)
    ids = [id for row in said for (id,) in store.query("notes/retire_statement", **row)]
    if not ids:
        return change_ref
    if change_ref:
        row = Audit.get_by_id(id_in(change_ref, RefKind.CHANGE))
    else:
        row = audit.record(store, cause, workspace=workspace.name, refs=[f"f{fact_id}"] if fact_id else [])
    audit.apply(store, row, "notes/set_retired", {"ids": ids, "undone": True}, {"ids": ids, "undone": False})
    return str(row.ref)


def _key_of(place: Place) -> dict[str, object]:
    return {"message_id": place.message_id, "document_id": place.document_id, "text": place.text}


def _only_project(places: Sequence[Place]) -> str | None:
    audience, *others = {place.audience for place in places}
    return audience.removeprefix(PROJECT) if audience.startswith(PROJECT) and not others else None
