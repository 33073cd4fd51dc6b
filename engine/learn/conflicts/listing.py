"""The open conflicts, as the owner is shown them and rules on them."""

from dataclasses import dataclass
from typing import Any

from engine.common.refs import RefKind, id_in
from engine.notes.folder import Workspace
from engine.notes.listing import FactFilter, ListedFact, list_facts
from engine.store.audit import Cause, rule


@dataclass(frozen=True)
class OpenConflict:
    id: int
    ref: str
    reason: str
    earlier: ListedFact
    later: ListedFact


def open_rows(workspace: Workspace) -> list[Any]:
    """The id, facts' ids and reason of each open conflict between two facts."""
    return workspace.store.query("conflicts/open", workspace=workspace.name, now=workspace.store.now())


def open_conflicts(workspace: Workspace, of_fact: int | None = None) -> list[OpenConflict]:
    with workspace.store.reading():
        rows = [row for row in open_rows(workspace) if of_fact is None or of_fact in row[1:3]]
        ids = {id for row in rows for id in row[1:3]}
        facts = {id: fact for id in ids for fact in list_facts(workspace, FactFilter(id=id))}
    return [
        OpenConflict(id, f"c{id}", reason, facts[earlier], facts[later])
        for id, earlier, later, reason in rows
    ]


def keep_both(workspace: Workspace, cause: Cause, conflict: str) -> str:
    """Rules that both sides hold. Returns the ref of the change."""
    conflict_id = id_in(conflict, RefKind.CONFLICT)
    [(sides,)] = workspace.store.query("conflicts/sides", id=conflict_id)
    return rule(
        workspace.store,
        cause,
        workspace=workspace.name,
        refs=[conflict, *sides.split()],
        query="conflicts/rule",
        before={"id": conflict_id, "both_hold": False},
        after={"id": conflict_id, "both_hold": True},
    ).ref
