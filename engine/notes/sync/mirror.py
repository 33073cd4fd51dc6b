"""Brings the stored copies of some files in step with them. With nothing changed it reads none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.common.report import Result
from engine.notes.folder import UNSETTLED, digest_of, stamp_of
from engine.notes.format import layout
from engine.notes.sync.scan import Listing
from engine.store.connection import LOCK_WAIT_SECS
from engine.store.database import Store

_BATCH_BYTES = 128_000  # one transaction, short enough that no other writer notices
_BYTES_PER_FILE = 1_000  # what storing or removing even an empty one costs


@dataclass
class Version:
    path: str
    content: bytes | None  # None if the file is gone
    stamp: str = UNSETTLED

    def __post_init__(self) -> None:
        self.digest = digest_of(self.content)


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
        rows = store.query(
            "notes/some_stamps" if only else "notes/document_stamps", workspace=name, paths=only
        )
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
                rows = self._store.query(
                    "notes/some_stamps", workspace=self._name, paths=[v.path for v in batch]
                )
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
            elif version.stamp != UNSETTLED:
                where = {"workspace": self._name, "path": version.path, "digest": version.digest}
                touched.append(where | {"stamp": version.stamp})
            if size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if touched:
            self._store.defer(lambda: self._store.run_each("notes/restamp_document", touched))
        if batch:
            yield batch
