"""The audit trail: who changed what, when and why, and Moon's two log files written from it."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.store.database import Store
from engine.store.models import Audit
from engine.store.state import read_state, write_state
from engine.text.redact import redact

AUDIT_LOG = "audit.log"
DISTILL_LOG = "distill.audit.log"
MAX_LOG_BYTES = 10_000_000  # then it becomes <name>.1, replacing the one before
MAX_ROWS = 50_000
MAX_REFS = 20
MAX_REASON_CHARS = 500

Digests = Mapping[str, Sequence[str | None]]  # path: before, after


@dataclass(frozen=True)
class Cause:
    actor: str
    action: str  # those that start with "distill" also go to the distillation log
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
            reason=redact(cause.reason)[:MAX_REASON_CHARS],
            status=status,
            workspace=workspace,
            refs=" ".join(refs[:MAX_REFS]),
            files=json.dumps(files or {}, ensure_ascii=False),
        )
        Audit.delete().where(Audit.id <= row.id - MAX_ROWS).execute()
    return row


def digests_of(row: Audit) -> Digests:
    digests: Digests = json.loads(row.files)
    return digests


def write_logs(store: Store, folder: Path) -> int:
    """Append the rows not yet logged, and tell how many there were."""
    with store.writing():
        rows = list(Audit.select().where(Audit.id > read_state(store, "audit_logged", 0)).order_by(Audit.id))
        if rows:
            distilled = [row for row in rows if row.action.startswith("distill")]
            _append(folder / AUDIT_LOG, [_log_entry(row) for row in rows])
            _append(folder / DISTILL_LOG, [_log_entry(row) | _hashes(row) for row in distilled])
            write_state(store, "audit_logged", rows[-1].id)
    return len(rows)


def _log_entry(row: Audit) -> dict[str, object]:
    """Format a row for the log, without reasons or file names: people put memory in both."""
    message = (
        f"ref={row.ref} actor={row.actor} files={len(digests_of(row))} refs={row.refs.replace(' ', ',')}"
    )
    return {"at_epoch_secs": row.at // 1000, "phase": row.action, "status": row.status, "message": message}


def _hashes(row: Audit) -> dict[str, object]:
    digests = digests_of(row).values()
    return {"input_hashes": [pair[0] for pair in digests], "output_hashes": [pair[1] for pair in digests]}


def _append(path: Path, entries: Sequence[Mapping[str, object]]) -> None:
    if not entries:
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size >= MAX_LOG_BYTES:
        path.replace(f"{path}.1")
    with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        log.writelines(json.dumps(entry) + "\n" for entry in entries)
