"""Bring the database in step with the files. With nothing changed it reads no file and takes no lock."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from engine.errors import EngineError, NotFound, SchemaChanged, StoreBusy, StoreError
from engine.notes.folder import UNSETTLED, Workspace, list_files, settled_stamp, stamp_of
from engine.notes.format import layout
from engine.notes.format.host_formats import first_side_only
from engine.notes.format.page import is_valid_text, read_lines
from engine.notes.sync.identity import abandoned_copies, absorb, holds_workspace
from engine.notes.sync.importing import Version, import_versions, stored_digests
from engine.notes.sync.scan import CONFLICT_COPY, LINK, Listing, is_conflict_copy, scan_files
from engine.store.database import LOCK_WAIT_SECS

_BATCH_BYTES = 128_000  # one transaction, short enough that no other writer notices
_TURN_LOCK_WAIT_SECS = 0.2
_TURN_BUDGET_SECS = 0.5
_TURN_FILE_BYTES = 1_000_000
_TURN_FILES = 100  # up to here, looking at them all takes under a millisecond

log = logging.getLogger(__name__)


@dataclass
class Synced:
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why each unreadable file was left as it was

    @property
    def changed(self) -> int:
        return self.added + self.updated + self.removed


def sync(workspace: Workspace, *, deletions: bool = True, allow_empty: bool = False) -> Synced:
    """Raises NotFound if the workspace is missing or suddenly empty: neither is taken for a deletion."""
    run = _Sync(workspace, list_files(workspace))
    if deletions and not allow_empty:
        run.require_present()
    for batch in run.batches(run.suspects(), run.deleted() if deletions else []):
        run.save(batch, LOCK_WAIT_SECS)
    store = workspace.store
    for former in abandoned_copies(store, workspace.name, workspace.root):
        with store.writing():
            files = [
                Version(path, None) for path, *_ in store.query("notes/document_stamps", workspace=former.id)
            ]
            import_versions(Workspace(store, former.root), files)
            store.query("notes/prepare_merge", workspace=workspace.name, stale=former.id)
            absorb(store, workspace.name, former.id)
        run.result.warnings.append(
            f"merged the stale copy that was stored under its former path, {former.root}"
        )
    return run.result


def require_present(workspace: Workspace) -> None:
    _Sync(workspace, list_files(workspace)).require_present()


def unresolved_conflicts(workspace: Workspace) -> list[str]:
    """A warning for each clash of edits that waits for a person."""
    beside_memory = [file.name for file in workspace.root.glob("*.md") if is_conflict_copy(file.name)]
    warnings = [
        f"{path} is a syncing program's conflict copy, and is not searched; merge it and delete it"
        for path in sorted([*beside_memory, *list_files(workspace).skipped[CONFLICT_COPY]])
    ]
    for path, content in workspace.store.query("notes/conflicted_files", workspace=workspace.name):
        if first_side_only(lines := read_lines(content)) != lines:
            warnings.append(
                f"{path} has merge-conflict markers; until it is resolved, only the first side is used"
            )
    return warnings


def linked_folders(workspace: Workspace) -> dict[str, Path]:
    """The links under memory/ that lead to a folder elsewhere, and are not followed."""
    targets = {path: (workspace.root / path).resolve() for path in list_files(workspace).skipped[LINK]}
    return {path: to for path, to in targets.items() if not to.is_relative_to(workspace.root / layout.FOLDER)}


def sync_before_turn(workspace: Workspace) -> None:
    """In a large workspace, looks only at the files that change most. The rest are read after the turn."""
    store = workspace.store
    is_large = store.query("notes/has_more_files", workspace=workspace.name, count=_TURN_FILES)
    recent = [layout.daily_file(store.today() - timedelta(days)) for days in (0, 1)]
    sync_briefly(workspace, [*layout.ROOT_FILES, *recent] if is_large else None)


def sync_briefly(workspace: Workspace, only: list[str] | None = None) -> None:
    """Import the latest edits if that can be done at once. The rest waits for a later turn or cycle."""
    deadline = time.monotonic() + _TURN_BUDGET_SECS
    try:
        run = _Sync(workspace, scan_files(workspace.root, only) if only else list_files(workspace), only)
        if only and not run.listing.files.keys() & run.stamps.keys():
            return  # from so few files, a deletion cannot be told from a folder that is away
        run.require_present()
        small = [path for path in run.suspects() if run.listing.files[path].st_size <= _TURN_FILE_BYTES]
        for batch in run.batches(small, run.deleted()):
            run.save(batch, _TURN_LOCK_WAIT_SECS)
            if time.monotonic() > deadline:
                return
    except (NotFound, StoreBusy) as error:
        log.debug("the workspace was not imported: %s", error)
    except SchemaChanged:
        raise
    except StoreError as error:  # such as a full disk: what is already stored can still be recalled
        log.warning("the workspace was not imported: %s", error)


class _Sync:
    def __init__(self, workspace: Workspace, listing: Listing, only: list[str] | None = None) -> None:
        self.workspace = workspace
        self.listing = listing
        question = "notes/some_stamps" if only else "notes/document_stamps"
        rows = workspace.store.query(question, workspace=workspace.name, paths=only)
        self.stamps: dict[str, str] = {path: stamp for path, stamp, _ in rows}
        self.digests: dict[str, str] = {path: digest for path, _, digest in rows}
        self.result = Synced(unchanged=len(listing.files), skipped=list(listing.problems.values()))

    def require_present(self) -> None:
        """Refuses a folder in which none of the stored files is left, such as a bare mount point."""
        if not self.stamps or not all(map(self.listing.lacks, self.stamps)):
            return
        workspace = self.workspace
        is_replaced = len(self.stamps) == 1 and self.listing.files and layout.MEMORY not in self.stamps
        if not is_replaced and not holds_workspace(workspace.store, workspace.root, workspace.name):
            raise NotFound(
                f"the workspace {workspace.root} is suddenly empty of the {len(self.stamps)} memory file(s) "
                "it had, so nothing was changed. Mount it again; or write them back with `engine export-md`; "
                "or, if you deleted them, run `engine import-md --allow-empty`"
            )

    def suspects(self) -> list[str]:
        """The files that may have changed: the curated ones first, then the newest."""
        files = self.listing.files
        paths = [path for path, status in files.items() if self.stamps.get(path) != stamp_of(status)]
        return sorted(paths, key=lambda path: (path not in layout.ROOT_FILES, -files[path].st_mtime_ns, path))

    def deleted(self) -> list[str]:
        return sorted(
            path for path in self.stamps.keys() - self.listing.files.keys() if self.listing.lacks(path)
        )

    def batches(self, suspects: list[str], deleted: list[str]) -> Iterator[list[Version]]:
        batch = [Version(path, None) for path in deleted]
        touched: list[Version] = []
        size = 0
        for version in self._read(suspects):
            if version.digest == self.digests.get(version.path):
                touched += [version] if version.stamp != UNSETTLED else []
                continue
            batch.append(version)
            size += len(version.content or b"")
            if size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch
        if touched:
            self.workspace.store.defer(lambda: self._restamp(touched))

    def save(self, batch: list[Version], wait_secs: float) -> None:
        with self.workspace.store.writing(wait_secs):
            # Where another writer got there first, what we read may be older than what it stored.
            stored = stored_digests(self.workspace, [version.path for version in batch])
            batch = [
                version for version in batch if stored.get(version.path) == self.digests.get(version.path)
            ]
            import_versions(self.workspace, batch)
        for version in batch:
            self._count(version)

    def _read(self, paths: list[str]) -> Iterator[Version]:
        for path in paths:
            stamp = settled_stamp(self.listing.files[path])
            try:
                content = self.workspace.read(path)
            except EngineError as error:
                self.result.skipped.append(str(error))
                self.result.unchanged -= 1
                continue
            if content is not None:
                yield Version(path, content, stamp)

    def _restamp(self, versions: list[Version]) -> None:
        for version in versions:
            self.workspace.store.query(
                "notes/restamp_document",
                workspace=self.workspace.name,
                path=version.path,
                digest=version.digest,
                stamp=version.stamp,
            )

    def _count(self, version: Version) -> None:
        if version.content is None:
            self.result.removed += 1
            return
        self.result.unchanged -= 1
        if version.path in self.stamps:
            self.result.updated += 1
        else:
            self.result.added += 1
        if not is_valid_text(version.content):
            self.result.warnings.append(
                f"{version.path} is not valid UTF-8; its bad bytes are indexed as \ufffd"
            )
