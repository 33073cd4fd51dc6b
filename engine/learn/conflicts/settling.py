"""Ends a conflict: one fact is retired in favour of the other, or both are held to be true."""

from collections.abc import Sequence

from engine.common.refs import RefKind, id_in
from engine.notes.edit import editing
from engine.notes.edit.archive import archive_superseded
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace
from engine.notes.sync.facts import get_fact
from engine.store import audit
from engine.store.audit import Cause
from engine.store.models import Conflict


def retire(workspace: Workspace, cause: Cause, kept: str, retired: Sequence[str]) -> str | None:
    """Archives the `retired` facts as earlier values of the `kept` one. Returns the ref of the change."""

    def edit(pages: Pages) -> None:
        successor, *others = (get_fact(workspace, ref) for ref in (kept, *retired))
        # Where nobody named a key, a hash: the old words must not live on in the line that stays.
        key = successor.key or others[0].key or others[0].fingerprint[:8]
        for fact in others:
            page, entry = editing.find_entry(pages, fact)
            archive_superseded(pages, page, entry, key)
            page.delete(entry.start, entry.end)
        if not successor.key:
            editing.give_key(*editing.find_entry(pages, successor), key)

    return change(workspace, cause, edit).audit


def keep_both(workspace: Workspace, cause: Cause, conflict: str) -> None:
    with workspace.store.writing():
        Conflict.update(both_hold=True).where(Conflict.id == id_in(conflict, RefKind.CONFLICT)).execute()
        audit.record(workspace.store, cause, workspace=workspace.name, refs=[conflict])
