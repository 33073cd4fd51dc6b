"""The open conflicts, as the owner is shown them and rules on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.common.refs import RefKind, id_in
from engine.notes.folder import Workspace
from engine.notes.listing import FactFilter, ListedFact, list_facts
from engine.store.audit import Cause, rule
from engine.store.models import Conflict


@dataclass(frozen=True)
class OpenConflict:
    id: int
    ref: str
    reason: str
    earlier: ListedFact
    later: ListedFact


class ConflictRow(NamedTuple):
    """An open conflict without its facts, which are loaded only for those that are shown."""

    id: int
    earlier_id: int
    later_id: int
    reason: str

    @property
    def ref(self) -> str:
        return f"c{self.id}"


def open_rows(workspace: Workspace, agent: str | None = None) -> list[ConflictRow]:
    """Given an agent, it leaves out the conflicts of facts that are private to another."""
    store = workspace.store
    rows = store.query("conflicts/open", workspace=workspace.name, now=store.now())
    hidden = {id for (id,) in store.query("conflicts/private_to_others", agent=agent)} if agent else set()
    return [ConflictRow(*row) for row in rows if row[0] not in hidden]


def with_facts(workspace: Workspace, rows: Sequence[ConflictRow]) -> list[OpenConflict]:
    ids = {id for row in rows for id in (row.earlier_id, row.later_id)}
    with workspace.store.reading():
        facts = {id: fact for id in ids for fact in list_facts(workspace, FactFilter(id=id))}
    return [
        OpenConflict(row.id, row.ref, row.reason, facts[row.earlier_id], facts[row.later_id])
        for row in rows
        if row.earlier_id in facts and row.later_id in facts  # one may have gone since the rows were read
    ]


def open_conflicts(
    workspace: Workspace, of_fact: int | None = None, *, agent: str | None = None
) -> list[OpenConflict]:
    rows = [row for row in open_rows(workspace, agent) if of_fact in (None, row.earlier_id, row.later_id)]
    return with_facts(workspace, rows)


def keep_both(workspace: Workspace, cause: Cause, conflict: str) -> str:
    """Rules that both facts hold. Returns the ref of the change."""
    with workspace.store.writing():
        row = Conflict.get_by_id(id_in(conflict, RefKind.CONFLICT))
        return rule(
            workspace.store,
            cause,
            workspace=workspace.name,
            refs=[row.ref, f"f{row.earlier_id}", f"f{row.later_id}"],
            query="conflicts/rule",
            before={"id": row.id, "both_hold": False},
            after={"id": row.id, "both_hold": True},
        ).ref
