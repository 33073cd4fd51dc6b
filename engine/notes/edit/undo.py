"""Reverse one audited change, leaving later edits alone."""

import json
from collections.abc import Sequence

from engine.common.refs import RefKind, id_in
from engine.errors import InputError, NotFound
from engine.notes.edit.changes import Changed, Pages, change, checksum
from engine.notes.folder import Workspace, digest_of
from engine.notes.format.blocks import read_blocks
from engine.notes.format.page import Page, split_lines
from engine.store.audit import Cause, apply, digests_of, record
from engine.store.models import Audit, AuditHunk

# Made on every run or every day, so never what a bare `undo` is meant for.
_ROUTINE_ACTIONS = ("daily-log", "distill.norm", "rewind", "undo")
_WATCHER = ":cron:watcher"  # how the maintenance cycle's name as an actor ends


def undo(workspace: Workspace, actor: str, ref: str | None) -> Changed[Audit]:
    """With no ref, the latest change that somebody asked for. The result is the row that was undone."""
    store = workspace.store
    with store.writing():
        row = _named(workspace, ref) if ref else _latest(workspace)
        cause, rulings = Cause(actor, "undo", f"of {row.ref}"), store.query("notes/ruling", audit_id=row.id)
        if rulings and not digests_of(row):
            changed = Changed(row, record(store, cause, workspace=workspace.name, refs=row.refs.split()).ref)
        else:
            changed = change(workspace, cause, lambda pages: _reverse(pages, row))
        if not changed.audit:
            raise InputError("that change added only headings or stamps, which later edits now rely on")
        undoing = Audit.get_by_id(id_in(changed.audit, RefKind.CHANGE))
        for ruling, _ in rulings:
            query, before, after = json.loads(ruling)
            apply(store, undoing, query, after, before)
        Audit.update(undone_by=undoing.id).where(Audit.id == row.id).execute()
        Audit.update(undone_by=None).where(Audit.undone_by == row.id).execute()
    return changed


def _named(workspace: Workspace, ref: str) -> Audit:
    row: Audit | None = Audit.get_or_none(id=id_in(ref, RefKind.CHANGE), workspace=workspace.name)
    if row is None:
        raise NotFound(f"there is no change {ref[:40]} in this workspace; `engine history` lists them")
    if row.undone_by:
        raise InputError("that change was already undone")
    return row


def _latest(workspace: Workspace) -> Audit:
    standing = Audit.select().filter(workspace=workspace.name).where(Audit.undone_by.is_null())
    asked_for = standing.where(Audit.action.not_in(_ROUTINE_ACTIONS), ~Audit.actor.endswith(_WATCHER))
    row: Audit | None = asked_for.order_by(Audit.id.desc()).first()
    if row is None:
        raise NotFound("there is no change to undo; name one of the watcher's from `engine history`")
    return row


def _reverse(pages: Pages, row: Audit) -> Audit:
    hunks = list(AuditHunk.select().where(AuditHunk.audit_id == row.id).order_by(AuditHunk.id.desc()))
    if not hunks:
        raise InputError("that change cannot be undone, because its words were erased for good")
    for path, (before, after) in digests_of(row).items():
        page = pages[path]
        own = [hunk for hunk in hunks if hunk.path == path]
        if after == digest_of(page.original):
            _restore_exactly(page, own, was_absent=before is None)
            continue
        for hunk in own:
            if not hunk.scaffolding:
                _reverse_among_later_edits(page, hunk)
    return row


def _restore_exactly(page: Page, hunks: Sequence[AuditHunk], *, was_absent: bool) -> None:
    if was_absent:
        page.remove_file()
        return
    for hunk in hunks:
        end = hunk.line + len(split_lines(_text(hunk.added)))
        page.splice(hunk.line, end, _text(hunk.removed), scaffolding=bool(hunk.scaffolding))


def _reverse_among_later_edits(page: Page, hunk: AuditHunk) -> None:
    added = split_lines(_text(hunk.added))
    places = _places_of(page, added)
    if not places:
        raise InputError(f"that change cannot be undone: what it wrote in {page.path} has been changed since")
    start = max(places, key=lambda place: _fit(page, hunk, place, place + len(added)))
    page.replace(start, start + len(added), split_lines(_text(hunk.removed)))


def _places_of(page: Page, added: list[str]) -> list[int]:
    """Never inside a block: a line that has since gained children is no longer only ours to take."""
    blocks = read_blocks(page.lines)
    inside = {line for block in blocks for line in range(block.start + 1, block.end)}
    edges = [line for line in range(len(page.lines) + 1) if line not in inside]
    if not added:
        return edges
    starts = [line for line, text in enumerate(page.lines) if text == added[0]]
    found = [start for start in starts if page.lines[start : start + len(added)] == added]
    return [start for start in found if not _is_child(page, start + len(added), inside)]


def _is_child(page: Page, line: int, inside: set[int]) -> bool:
    return line in inside and not page.lines[line][:1].strip()


def _fit(page: Page, hunk: AuditHunk, start: int, end: int) -> tuple[int, int]:
    """Neighbours with words count for more than blank ones, and either for more than the line number."""
    recalled = zip(page.neighbours(start, end), (hunk.above, hunk.below), strict=True)
    matches = sum(3 if line.strip() else 1 for line, known in recalled if checksum(line) == known)
    return matches, -abs(start - hunk.line)


def _text(content: bytes) -> str:
    return bytes(content).decode(errors="surrogateescape")
