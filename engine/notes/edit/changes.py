"""The one way that the engine changes a workspace's files.

Under the database's write lock: read the files, edit the least text needed, keep the hunks in an audit
row, and replace each file atomically. If a person saved one meanwhile, the edit is made again on top
of theirs, so a hand edit always wins and a clash keeps both. If the transaction fails, the files
are put back.
"""

import logging
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.common.files import remove_drafts, replacing
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.errors import EngineError, InputError
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.page import Page
from engine.notes.sync.importing import Version, import_versions, stored_outline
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
        self.opened: dict[str, Page] = {}
        self.found: dict[str, Version] = {}  # each as it was opened

    def __getitem__(self, path: str) -> Page:
        if path not in self.opened:
            found = self.found[path] = Version(path, self.workspace.read(path))
            self.opened[path] = Page(path, found.content, stored_outline(self.workspace, found))
        return self.opened[path]

    def edited(self) -> list[Page]:
        """Those that only gain text come first, so that a crash between two files loses nothing."""
        pages = [page for page in self.opened.values() if page.hunks and page.content() != page.original]
        return sorted(
            pages, key=lambda page: any(hunk.removed for hunk in page.hunks if not hunk.is_scaffolding)
        )


@dataclass(frozen=True)
class Changed(Generic[T]):
    result: T  # what the edit returned
    audit: str | None  # the audit row's ref; None if no byte changed


class _Clash(Exception):
    """A file changed between our reading and our writing it."""


def change(workspace: Workspace, cause: Cause, edit: Callable[[Pages], T]) -> Changed[T]:
    """`edit` may read the database, must change nothing but its pages, and may be run more than once."""
    store = workspace.store
    for _ in range(_ATTEMPTS):
        sync(workspace)
        try:
            with store.writing(), store.savepoint():  # in case the caller holds the lock
                pages = Pages(workspace)
                result = edit(pages)
                audit_ref = _commit(workspace, cause, pages.edited(), pages.found)
        except _Clash:
            continue
        return Changed(result, audit_ref)
    raise EngineError("another program keeps changing the file; nothing was written, so try again")


def checksum(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="surrogateescape"))


def _commit(
    workspace: Workspace, cause: Cause, pages: Sequence[Page], found: Mapping[str, Version]
) -> str | None:
    if not pages:
        return None
    for page in pages:
        if page.would_mix_encodings() and cause.undoable:  # an erasure must go ahead regardless
            raise InputError(f"{page.path} is not UTF-8, so nothing was written; save it as UTF-8 first")
    versions = [Version(page.path, page.content()) for page in pages]
    for version in versions:
        require_within(len(version.content or b""), MARKDOWN_FILE_BYTES, version.path, "bytes")
    fact_ids = import_versions(workspace, [each for each in versions if layout.is_memory_file(each.path)])
    row = audit.record(
        workspace.store,
        cause,
        workspace=workspace.name,
        refs=[f"f{fact_id}" for fact_id in fact_ids],
        files={each.path: [_digest(found[each.path]), _digest(each)] for each in versions},
    )
    if cause.undoable:
        _keep_hunks(row.id, pages)
    _write_all(workspace, pages)
    return row.ref


def _keep_hunks(audit_id: int, pages: Sequence[Page]) -> None:
    for page in pages:
        for hunk in page.hunks:
            AuditHunk.insert(
                audit_id=audit_id,
                path=page.path,
                line=hunk.line,
                above=checksum(hunk.neighbours[0]),
                below=checksum(hunk.neighbours[1]),
                scaffolding=hunk.is_scaffolding,
                removed=hunk.removed.encode(errors="surrogateescape"),
                added=hunk.added.encode(errors="surrogateescape"),
            ).execute()


def _write_all(workspace: Workspace, pages: Sequence[Page]) -> None:
    written: list[Page] = []

    def put_back() -> None:
        while written:
            page = written.pop()
            try:
                _swap(workspace, page.path, page.content(), page.original)
            except (_Clash, EngineError) as error:
                log.warning("%s keeps a change that failed: %s", page.path, error or "it was edited since")

    workspace.store.prepare_commit(on_rollback=put_back)
    for folder in {workspace.locate(page.path).parent for page in pages}:
        remove_drafts(folder)
    try:
        for page in pages:
            _swap(workspace, page.path, page.original, page.content())
            written.append(page)
    except (_Clash, EngineError):
        put_back()
        raise


def _swap(workspace: Workspace, path: str, expected: bytes | None, content: bytes | None) -> None:
    def require_unchanged() -> None:
        if workspace.read(path) != expected:
            raise _Clash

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


def _digest(version: Version) -> str | None:
    return None if version.content is None else version.digest
