"""The one way that the engine changes a workspace's files.

Under the database's write lock: read the files, edit the least text needed, keep the hunks in an audit
row, and replace each file atomically. If a person saved one meanwhile, the edit is made again on top
of theirs, so a hand edit always wins and a clash keeps both. If the transaction fails, the files
are put back.
"""

import logging
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.common.files import remove_drafts, replacing
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.errors import EngineError, InputError
from engine.notes.folder import Workspace, digest_of
from engine.notes.format import layout
from engine.notes.format.page import Page
from engine.notes.sync.importing import import_versions, stored_outline
from engine.notes.sync.mirror import Version
from engine.notes.sync.syncing import sync
from engine.store import audit
from engine.store.audit import Cause
from engine.store.models import AuditHunk

T = TypeVar("T")

_ATTEMPTS = 5

log = logging.getLogger(__name__)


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
        self.fact_ids += import_versions(
            self.workspace, [each for each in versions if layout.is_memory_file(each.path)]
        )
        for version in versions:
            self[version.path].outline = stored_outline(self.workspace, version)

    def edited(self) -> list[Page]:
        """Those that only gain text come first, so that a crash between two files loses nothing."""
        pages = [page for page in self._opened.values() if page.content() != page.original]
        return sorted(
            pages, key=lambda page: any(hunk.removed for hunk in page.hunks if not hunk.is_scaffolding)
        )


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


def checksum(line: str) -> int:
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
            above, below = map(checksum, hunk.neighbours)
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
