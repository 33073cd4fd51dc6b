from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.declared import Positive
from engine.paging import PageNumber, page_of
from engine.refs import RefKind, id_in
from engine.registry import command
from engine.report import Result, Table
from engine.store.audit import digests_of
from engine.store.workspace_models import Audit, AuditHunk, Fact
from engine.workspace.dating import stamp
from engine.workspace.other_agents import is_private_to_another

_MOST_FACTS = 3


@dataclass(frozen=True)
class ChangedFact:
    text: str
    is_history: bool  # by now


@dataclass(frozen=True)
class ChangeRow:
    ref: str
    at: str
    actor: str
    action: str
    reason: str
    refs: list[str]
    files: list[str]
    undone_by: str | None
    facts: list[ChangedFact]  # the first few among `refs`
    can_undo: bool


@dataclass
class History(Result):
    changes: list[ChangeRow]
    more: bool = False

    def show(self) -> Iterable[str | Table]:
        if not self.changes:
            return ["No changes yet."]
        rows = []
        for row in self.changes:
            action = f"{row.action} (undone by {row.undone_by})" if row.undone_by else row.action
            rows.append([row.ref, row.at, row.actor, action, " ".join([*row.refs, *row.files]), row.reason])
        return [Table(["ref", "when", "who", "what", "where", "why"], rows)]


@command("Markdown memory", "history --limit 5")
def history(
    context: Context, *, limit: Annotated[Positive, "The most changes to list."] = 20, page: PageNumber = 1
) -> History:
    """List the changes that the engine made, newest first."""
    rows = Audit.select().where(Audit.workspace.in_([context.notes.name, ""])).order_by(Audit.id.desc())
    with context.store.reading():
        shown, more = page_of(rows.limit(min(page * limit + 1, 1 << 62)), page, limit)
        return History([_described(row, context.agent) for row in shown], more)


def _described(row: Audit, agent: str) -> ChangeRow:
    undone_by = f"a{row.undone_by}" if row.undone_by else None
    refs, files = row.refs.split(), list(digests_of(row))
    ids = [fact_id for ref in refs if (fact_id := id_in(ref, RefKind.FACT))][:_MOST_FACTS]
    facts = Fact.select().where(Fact.id.in_(ids), Fact.text != "").order_by(Fact.id.desc())
    shown = [
        ChangedFact(fact.text, bool(fact.archived))
        for fact in facts
        if not is_private_to_another(agent, fact.agent, fact.scope)
    ]
    can_undo = not undone_by and AuditHunk.select().where(AuditHunk.audit_id == row.id).exists()
    return ChangeRow(
        row.ref, stamp(row.at), row.actor, row.action, row.reason, refs, files, undone_by, shown, can_undo
    )
