"""Correcting or removing a statement wherever it stands.

A fact's line is edited. A chat or a note stays as it is, and gains a row that `replaced` reads, so that what
was only said in chat is not written into the workspace by being corrected.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.access import PROJECT, Viewer, fact_readers
from engine.common.refs import RefKind, id_in
from engine.errors import InputError
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.editing import find_entry, give_key, lineage_key, supersede
from engine.notes.edit.remember import Outcome, remember
from engine.notes.folder import Workspace, get_fact
from engine.notes.format.statement import Statement, as_line, classify
from engine.notes.replaced import without_statement
from engine.notes.statements import Occurrence
from engine.store import audit
from engine.store.audit import Cause
from engine.store.models import Audit, Fact


def correct(
    workspace: Workspace, viewer: Viewer, cause: Cause, places: Sequence[Occurrence], statement: Statement
) -> Outcome:
    """Remembers the statement in place of the old one, or of the fact that corrected it before."""
    store = workspace.store
    with store.writing():
        rows = store.query("notes/correction_of", **_key_of(places[0]))
        earlier = [Fact.get_by_id(id) for id, *marks in rows if viewer.may_change(*fact_readers(*marks))]
        has_facts = earlier or any(place.is_in_fact for place in places)
        if not has_facts and not statement.scope:
            statement = statement.for_project(viewer.project or _only_project(places))
        outcome = remember(workspace, cause, statement, lambda pages: _facts_at(pages, places) + earlier)
        if not outcome.ref:
            return outcome
        return replace(outcome, audit=_retire(workspace, cause, places, outcome.ref, outcome.audit))


def remove(workspace: Workspace, cause: Cause, places: Sequence[Occurrence], kept: str = "") -> str | None:
    """Returns the ref of the change, or None if it was removed already. `kept` is a fact that replaces it."""

    def edit(pages: Pages) -> None:
        facts = _facts_at(pages, places)
        if kept and facts:
            successor = get_fact(workspace, kept)
            key = successor.key or lineage_key(facts[0])
            for fact in facts:
                supersede(pages, fact, key)
            if not successor.key:
                give_key(*find_entry(pages, successor), key)
            return
        for fact in facts:
            page, entry = find_entry(pages, fact)
            page.delete(entry.start, entry.end)

    with workspace.store.writing():
        return _retire(workspace, cause, places, kept, change(workspace, cause, edit).audit)


def _facts_at(pages: Pages, places: Sequence[Occurrence]) -> list[Fact]:
    """A statement that is only part of a fact first gets a line of its own, and the rest stays."""
    workspace, wholes = pages.workspace, {place.ref: place for place in places if place.is_in_fact}
    for place in (place for place in wholes.values() if not place.fact_id):
        page, entry = find_entry(pages, get_fact(workspace, place.ref))
        lines = (line for line in entry.statement.text.split("\n") if place.text in line)
        said, typed = next(lines, "").strip(), "\n".join(page.lines[entry.start : entry.end])
        if not said or said not in typed:
            raise InputError(f"{place.ref} says more than this; edit it in {page.path}")
        category = entry.statement.category or classify(place.text)  # so that its line has our comment
        part = replace(entry.statement, text=place.text, key=None, title=None, category=category)
        rest = typed.replace(said, without_statement(said, place.text), 1).split("\n")
        page.replace(entry.start, entry.end, rest + as_line(part, entry.written or workspace.store.today()))
        pages.catch_up()
        held = workspace.facts(fingerprint=part.fingerprint(), archived=0)
        wholes[place.ref] = replace(place, ref=held.order_by(Fact.removed_at, Fact.id.desc()).get().ref)
    return [get_fact(workspace, place.ref) for place in wholes.values()]


def _retire(
    workspace: Workspace, cause: Cause, places: Sequence[Occurrence], fact: str, made: str | None
) -> str | None:
    """Notes the places as part of the change that was `made`, or as one of their own."""
    store, fact_id = workspace.store, id_in(fact, RefKind.FACT)
    said = (_key_of(place) | {"audience": place.audience} for place in places if not place.is_in_fact)
    ids = [id for row in said for (id,) in workspace.query("notes/retire_statement", fact_id=fact_id, **row)]
    if not ids:
        return made
    if made:
        row = Audit.get_by_id(id_in(made, RefKind.CHANGE))
    else:
        row = audit.record(store, cause, workspace=workspace.name, refs=[f"f{fact_id}"] if fact_id else [])
    audit.apply(store, row, "notes/set_retired", {"ids": ids, "undone": True}, {"ids": ids, "undone": False})
    return str(row.ref)


def _key_of(place: Occurrence) -> dict[str, object]:
    return {"message_id": place.message_id, "document_id": place.document_id, "text": place.text}


def _only_project(places: Sequence[Occurrence]) -> str | None:
    audience, *others = {place.audience for place in places}
    return audience.removeprefix(PROJECT) if audience.startswith(PROJECT) and not others else None
