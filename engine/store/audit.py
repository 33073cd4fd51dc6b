"""The audit trail: who changed what, when and why."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.store.database import Store
from engine.store.models import Audit
from engine.text.redact import redact, without_private

MAX_ROWS = 50_000
MAX_REFS = 20
MAX_REASON_CHARS = 500

Digests = Mapping[str, Sequence[str | None]]  # path: before, after
Values = Mapping[str, object]  # a query's parameters, which must hold nobody's words


@dataclass(frozen=True)
class Cause:
    actor: str
    action: str
    reason: str = ""
    undoable: bool = True  # False keeps no hunks, for a change whose purpose is to erase


def record(
    store: Store,
    cause: Cause,
    *,
    workspace: str = "",
    refs: Sequence[str] = (),
    files: Digests | None = None,
    status: str = "ok",
) -> Audit:
    with store.writing():
        row: Audit = Audit.create(
            at=store.now(),
            actor=cause.actor,
            action=cause.action,
            reason=redact(without_private(cause.reason))[:MAX_REASON_CHARS],
            status=status,
            workspace=workspace,
            refs=" ".join(refs[:MAX_REFS]),
            files=json.dumps(files or {}, ensure_ascii=False),
        )
        Audit.delete().where(Audit.id <= row.id - MAX_ROWS).execute()
    return row


def rule(
    store: Store,
    cause: Cause,
    *,
    workspace: str,
    refs: Sequence[str],
    query: str,
    before: Values,
    after: Values,
) -> Audit:
    """Makes and records a change that only the database holds."""
    with store.writing():
        row = record(store, cause, workspace=workspace, refs=refs)
        apply(store, row, query, before, after)
    return row


def apply(store: Store, row: Audit, query: str, before: Values, after: Values) -> None:
    """Runs a query with `after`, as part of a change. `undo` runs it with `before`."""
    store.query(query, **after)
    store.query("notes/keep_ruling", audit_id=row.id, ruling=[query, before, after])


def digests_of(row: Audit) -> Digests:
    digests: Digests = json.loads(row.files)
    return digests
