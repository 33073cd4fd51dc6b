"""Brings stored copies in step with their files. With nothing changed it reads none and takes no lock."""

import logging
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from engine.common.report import Result
from engine.errors import EngineError, NotFound, SchemaChanged, StoreBusy, StoreError
from engine.notes.folder import Workspace, abandoned_copies, absorb, holds_workspace, list_files
from engine.notes.format import layout
from engine.notes.format.generated import first_side_only
from engine.notes.format.page import is_valid_text, read_lines
from engine.notes.sync.importing import Version, import_versions
from engine.notes.sync.scan import CONFLICT_COPY, Listing, is_conflict_copy, scan, settled_stamp, stamp_of
from engine.store.connection import LOCK_WAIT_SECS
from engine.store.database import Store

_BATCH_BYTES = 128_000  # one transaction, short enough that no other writer notices
_BYTES_PER_FILE = 1_000  # what storing or removing even an empty one costs
_TURN_LOCK_WAIT_SECS = 0.2
_TURN_BUDGET_SECS = 0.5
_TURN_FILE_BYTES = 1_000_000
_TURN_FILES = 100  # up to here, looking at them all takes under a millisecond

log = logging.getLogger(__name__)


class Synced(Result):
    """Its details are warnings, and its issues say why each unreadable file was left as it was."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0

    @property
    def changed(self) -> int:
        return self.added + self.updated + self.removed


class Mirror:
    """`name` is a workspace's or an attached folder's. `only` has the paths that the listing is of."""

    def __init__(self, store: Store, name: str, listing: Listing, only: list[str] | None = None) -> None:
        self._store, self._name, self.listing = store, name, listing
        rows = store.query(f"notes/{'some' if only else 'document'}_stamps", workspace=name, paths=only)
        self.stamps: dict[str, str] = {path: stamp for path, stamp, _ in rows}
        self._digests: dict[str, str] = {path: digest for path, _, digest in rows}
        self.result = Synced()

    def suspects(self) -> list[str]:
        """The files that are gone, and those that may have changed: the curated ones, then the newest."""
        files = self.listing.files
        gone = [path for path in self.stamps.keys() - files.keys() if self.listing.lacks(path)]
        paths = [path for path, status in files.items() if self.stamps.get(path) != stamp_of(status)]
        paths.sort(key=lambda path: (path not in layout.ROOT_FILES, -files[path].st_mtime_ns, path))
        return sorted(gone) + paths

    def follow(
        self,
        paths: list[str],
        read: Callable[[str], Version | None],
        save: Callable[[list[Version]], object],
        should_stop: Callable[[], bool] = bool,
        wait_secs: float = LOCK_WAIT_SECS,
    ) -> Synced:
        """`read` gives None for a file whose copy is to stay as it is. `save` runs under the write lock."""
        versions = (read(path) if path in self.listing.files else Version(path, None) for path in paths)
        for batch in self._batches(filter(None, versions)):
            with self._store.writing(wait_secs):
                # Where another writer got there first, what we read may be older than what it stored.
                wanted = [each.path for each in batch]
                rows = self._store.query("notes/some_stamps", workspace=self._name, paths=wanted)
                stored = {path: digest for path, _, digest in rows}
                fresh = [each for each in batch if stored.get(each.path) == self._digests.get(each.path)]
                save(fresh)
            self.result.removed += sum(each.content is None for each in fresh)
            self.result.updated += sum(each.content is not None and each.path in stored for each in fresh)
            self.result.added += sum(each.path not in stored for each in fresh)
            if should_stop():
                break
        return self.result

    def _batches(self, versions: Iterator[Version]) -> Iterator[list[Version]]:
        batch, size, touched = [], 0, []
        for version in versions:
            if version.digest != self._digests.get(version.path):
                batch.append(version)
                size += _BYTES_PER_FILE + len(version.content or b"")
            elif version.stamp:
                where = {"workspace": self._name, "path": version.path, "digest": version.digest}
                touched.append(where | {"stamp": version.stamp})
            if size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if touched:
            self._store.defer(lambda: self._store.run_each("notes/restamp_document", touched))
        if batch:
            yield batch


def sync(workspace: Workspace, *, deletions: bool = True, allow_empty: bool = False) -> Synced:
    """Raises NotFound if the workspace is missing or suddenly empty: neither is taken for a deletion."""
    store, listing = workspace.store, list_files(workspace)
    mirror = Mirror(store, workspace.name, listing)
    if deletions and not allow_empty:
        require_present(workspace, mirror)
    paths = [path for path in mirror.suspects() if deletions or path in listing.files]
    done = mirror.follow(paths, partial(_read, workspace, mirror), partial(import_versions, workspace))
    done.unchanged = len(listing.files) - done.added - done.updated - len(done.issues)
    done.issues += listing.problems.values()
    for former in abandoned_copies(store, workspace.name, workspace.root):
        with store.writing():
            stored = store.query("notes/document_stamps", workspace=former.id)
            import_versions(Workspace(store, former.root), [Version(path, None) for path, *_ in stored])
            workspace.query("notes/prepare_merge", stale=former.id)
            absorb(store, workspace.name, former.id)
        done.details.append(f"merged the stale copy that was stored under its former path, {former.root}")
    return done


def _read(workspace: Workspace, mirror: Mirror, path: str) -> Version | None:
    stamp = settled_stamp(mirror.listing.files[path])
    try:
        content = workspace.read(path)
    except EngineError as error:
        mirror.result.issues.append(str(error))
        return None
    if content and not is_valid_text(content):
        mirror.result.details.append(f"{path} is not valid UTF-8; its bad bytes are indexed as \ufffd")
    return None if content is None else Version(path, content, stamp)


def require_present(workspace: Workspace, mirror: Mirror | None = None) -> None:
    """Refuses a folder in which none of the stored files is left, such as a bare mount point."""
    mirror = mirror or Mirror(workspace.store, workspace.name, list_files(workspace))
    if not mirror.stamps or not all(map(mirror.listing.lacks, mirror.stamps)):
        return
    is_replaced = len(mirror.stamps) == 1 and mirror.listing.files and layout.MEMORY not in mirror.stamps
    if not is_replaced and not holds_workspace(workspace.store, workspace.root, workspace.name):
        raise NotFound(
            f"the workspace {workspace.root} is suddenly empty of the {len(mirror.stamps)} memory file(s) "
            "it had, so nothing was changed. Mount it again; or write them back with `engine export-md`; "
            "or, if you deleted them, run `engine import-md --allow-empty`"
        )


def unresolved_conflicts(workspace: Workspace) -> list[str]:
    """A warning for each clash of edits that waits for a person."""
    beside_memory = [file.name for file in workspace.root.glob("*.md") if is_conflict_copy(file.name)]
    warnings = [
        f"{path} is a syncing program's conflict copy, and is not searched; merge it and delete it"
        for path in sorted([*beside_memory, *list_files(workspace).skipped[CONFLICT_COPY]])
    ]
    for path, content in workspace.query("notes/conflicted_files"):
        if first_side_only(lines := read_lines(content)) != lines:
            warnings.append(f"{path} has merge-conflict markers; until resolved, only the first side is used")
    return warnings


def sync_before_turn(workspace: Workspace) -> None:
    """In a large workspace, looks only at the files that change most. The rest are read after the turn."""
    store = workspace.store
    is_large = workspace.query("notes/has_more_files", count=_TURN_FILES)
    recent = [layout.daily_file(store.today() - timedelta(days)) for days in (0, 1)]
    sync_briefly(workspace, [*layout.ROOT_FILES, *recent] if is_large else None)


def sync_briefly(workspace: Workspace, only: list[str] | None = None) -> None:
    """Import the latest edits if that can be done at once. The rest waits for a later turn or cycle."""
    try:
        listing = scan(workspace.root, only) if only else list_files(workspace)
        mirror, files = Mirror(workspace.store, workspace.name, listing, only), listing.files
        if only and not files.keys() & mirror.stamps.keys():
            return  # from so few files, a deletion cannot be told from a folder that is away
        require_present(workspace, mirror)
        small = [p for p in mirror.suspects() if p not in files or files[p].st_size <= _TURN_FILE_BYTES]
        read, save = partial(_read, workspace, mirror), partial(import_versions, workspace)
        deadline = time.monotonic() + _TURN_BUDGET_SECS
        mirror.follow(small, read, save, lambda: time.monotonic() > deadline, _TURN_LOCK_WAIT_SECS)
    except (NotFound, StoreBusy) as error:
        log.debug("the workspace was not imported: %s", error)
    except SchemaChanged:
        raise
    except StoreError as error:  # such as a full disk: what is already stored can still be recalled
        log.warning("the workspace was not imported: %s", error)
