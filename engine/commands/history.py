from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from engine.context import Context
from engine.declared import Positive
from engine.registry import command
from engine.report import Result, Table
from engine.store.audit import digests_of
from engine.store.workspace_models import Audit
from engine.workspace.dating import stamp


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


@dataclass
class History(Result):
    changes: list[ChangeRow]

    def show(self) -> Iterable[str | Table]:
        if not self.changes:
            return ["No changes yet."]
        rows = []
        for row in self.changes:
            action = f"{row.action} (undone by {row.undone_by})" if row.undone_by else row.action
            rows.append([row.ref, row.at, row.actor, action, " ".join([*row.refs, *row.files]), row.reason])
        return [Table(["ref", "when", "who", "what", "where", "why"], rows)]


@command("Markdown memory", "history --limit 5")
def history(context: Context, *, limit: Annotated[Positive, "The most changes to list."] = 20) -> History:
    """List the changes that the engine made, newest first."""
    rows = Audit.select().where(Audit.workspace.in_([context.notes.name, ""])).order_by(Audit.id.desc())
    with context.store.reading():
        return History([_described(row) for row in rows.limit(limit)])


def _described(row: Audit) -> ChangeRow:
    undone_by = f"a{row.undone_by}" if row.undone_by else None
    files = list(digests_of(row))
    return ChangeRow(
        row.ref, stamp(row.at), row.actor, row.action, row.reason, row.refs.split(), files, undone_by
    )
