"""The one way that the engine changes a workspace's files, and takes a change back.

Under the database's write lock: read the files, edit the least text needed, keep the hunks in an audit
row, and replace each file atomically. If a person saved one meanwhile, the edit is made again on top
of theirs, so a hand edit always wins and a clash keeps both. If the transaction fails, the files
are put back.
"""

import json
import logging
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.common.files import remove_drafts, replacing
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.common.refs import RefKind, id_in
from engine.errors import EngineError, InputError, NotFound
from engine.notes.folder import Workspace, digest_of
from engine.notes.format import layout
from engine.notes.format.blocks import read_blocks
from engine.notes.format.page import Page, split_lines
from engine.notes.sync.importing import Version, import_versions, stored_outline
from engine.notes.sync.syncing import sync
from engine.store import audit
from engine.store.audit import Cause, apply, digests_of, record
from engine.store.models import DAILY_FILES_JOB, Audit, AuditHunk

T = TypeVar("T")

_ATTEMPTS = 5

log = logging.getLogger(__name__)
DAILY_COPY = f"distill.{DAILY_FILES_JOB}"
# Made on every run or every day, so never what a bare `undo` is meant for.
_ROUTINE_ACTIONS = ("daily-log", DAILY_COPY, "rewind", "undo")
_WATCHER = ":cron:watcher"  # how the maintenance cycle's name as an actor ends


class Pages:
    """The files that one change works on. `pages[path]` opens one, or an empty page if it is missing."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.fact_ids: list[int] = []  # of those added, moved or removed so far
        self._opened: dict[str, Page] = {}
        self._imported: dict[str, bytes | None] = {}

    def __getitem__(self, path: str) -> Page:
        if path not in self._opened:
            found = Version(path, self.workspace.read(path))
            self._opened[path] = Page(path, found.content, stored_outline(self.workspace, found))
            self._imported[path] = found.content
        return self._opened[path]

    def catch_up(self) -> None:
        """Imports the edits so far, so that the rest of the change finds them in the database."""
        edited = (page for page in self._opened.values() if page.content() != self._imported[page.path])
        versions = [Version(page.path, page.content()) for page in edited]
        for version in versions:
            require_within(len(version.content or b""), MARKDOWN_FILE_BYTES, version.path, "bytes")
            self._imported[version.path] = version.content
        memory = [each for each in versions if layout.is_memory_file(each.path)]
        self.fact_ids += import_versions(self.workspace, memory)
        for version in versions:
            self[version.path].outline = stored_outline(self.workspace, version)

    def edited(self) -> list[Page]:
        """Those that only gain text come first, so that a crash between two files loses nothing."""
        pages = [page for page in self._opened.values() if page.content() != page.original]
        return sorted(pages, key=lambda page: any(h.removed and not h.is_scaffolding for h in page.hunks))


@dataclass(frozen=True)
class Changed(Generic[T]):
    result: T  # what the edit returned
    audit: str | None  # the audit row's ref; None if no byte changed


class _Abandoned(Exception):
    """Takes an edit back: it was a dry run, or a file changed between our reading and our writing it."""


def change(
    workspace: Workspace, cause: Cause, edit: Callable[[Pages], T], dry_run: bool = False
) -> Changed[T]:
    """`edit` must change nothing but its pages and the database, and may be run more than once."""
    store = workspace.store
    for _ in range(_ATTEMPTS):
        sync(workspace)
        with suppress(_Abandoned), store.writing(), store.savepoint():  # in case the caller holds the lock
            result = edit(pages := Pages(workspace))
            if dry_run:
                raise _Abandoned
            return Changed(result, _commit(pages, cause))
        if dry_run:
            return Changed(result, None)
    raise EngineError("another program keeps changing the file; nothing was written, so try again")


def _checksum(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="surrogateescape"))


def _commit(pages: Pages, cause: Cause) -> str | None:
    workspace, edited = pages.workspace, pages.edited()
    if not edited:
        return None
    for page in edited:
        if page.would_mix_encodings() and cause.undoable:  # an erasure must go ahead regardless
            raise InputError(f"{page.path} is not UTF-8, so nothing was written; save it as UTF-8 first")
    pages.catch_up()
    refs = [f"f{fact_id}" for fact_id in dict.fromkeys(pages.fact_ids)]
    files = {page.path: [digest_of(page.original), digest_of(page.content())] for page in edited}
    row = audit.record(workspace.store, cause, workspace=workspace.name, refs=refs, files=files)
    for page in edited if cause.undoable else ():
        for hunk in page.hunks:
            above, below = map(_checksum, hunk.neighbours)
            removed, added = (text.encode(errors="surrogateescape") for text in (hunk.removed, hunk.added))
            place = {"audit_id": row.id, "path": page.path, "line": hunk.line, "above": above, "below": below}
            AuditHunk.create(**place, scaffolding=hunk.is_scaffolding, removed=removed, added=added)
    _write_all(workspace, edited)
    return row.ref


def _write_all(workspace: Workspace, pages: Sequence[Page]) -> None:
    written: list[Page] = []

    def put_back() -> None:
        while written:
            page = written.pop()
            try:
                _swap(workspace, page.path, page.content(), page.original)
            except (_Abandoned, EngineError) as error:
                log.warning("%s keeps a change that failed: %s", page.path, error or "it was edited since")

    workspace.store.prepare_commit(on_rollback=put_back)
    for folder in {workspace.locate(page.path).parent for page in pages}:
        remove_drafts(folder)
    try:
        for page in pages:
            _swap(workspace, page.path, page.original, page.content())
            written.append(page)
    except (_Abandoned, EngineError):
        put_back()
        raise


def _swap(workspace: Workspace, path: str, expected: bytes | None, content: bytes | None) -> None:
    def require_unchanged() -> None:
        if workspace.read(path) != expected:
            raise _Abandoned

    file = workspace.locate(path)
    try:
        if content is None:
            require_unchanged()
            file.unlink()
        else:
            with replacing(file, last_check=require_unchanged) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise EngineError(f"cannot write {path}: {error.strerror}; it is as it was") from error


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
        is_untouched = after == digest_of(page.original)
        if is_untouched and before is None:
            page.remove_file()
            continue
        for hunk in (each for each in hunks if each.path == path):
            if is_untouched:
                end = hunk.line + len(split_lines(_text(hunk.added)))
                page.splice(hunk.line, end, _text(hunk.removed), scaffolding=bool(hunk.scaffolding))
            elif not hunk.scaffolding:
                reverse_among_later_edits(page, hunk)
    return row


def reverse_among_later_edits(page: Page, hunk: AuditHunk) -> None:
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
    parents = {line - len(added) for line in inside if not page.lines[line][:1].strip()}
    starts = (line for line, text in enumerate(page.lines) if text == added[0] and line not in parents)
    return [start for start in starts if page.lines[start : start + len(added)] == added]


def _fit(page: Page, hunk: AuditHunk, start: int, end: int) -> tuple[int, int]:
    """Neighbours with words count for more than blank ones, and either for more than the line number."""
    recalled = zip(page.neighbours(start, end), (hunk.above, hunk.below), strict=True)
    matches = sum(3 if line.strip() else 1 for line, known in recalled if _checksum(line) == known)
    return matches, -abs(start - hunk.line)


def _text(content: bytes) -> str:
    return bytes(content).decode(errors="surrogateescape")
