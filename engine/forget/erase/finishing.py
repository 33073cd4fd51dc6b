"""Finishes the forgets that were killed, and repeats those that a restored database has not had."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from engine.errors import StoreError
from engine.forget.erase.erasing import empty_wal, erase
from engine.forget.erase.journal import JournalEntry, entries_in, outstanding
from engine.forget.erase.pages import cut_page
from engine.forget.erase.tombstone import Tombstone
from engine.notes.folder import Workspace
from engine.notes.format.page import Page
from engine.notes.sync.identity import known_workspaces
from engine.settings import Settings
from engine.store.connection import explained, open_read_only
from engine.store.database import Store, statement
from engine.store.rotation import clear_rotating


def finish_forgets(store: Store, settings: Settings) -> None:
    """Carry out every outstanding tombstone.

    One that was finished before leaves the files on disk alone: the owner may have written the words again.
    """
    if not outstanding(store, settings.home):
        return
    finished = []
    with store.writing():  # a forget that is still running holds this lock, so look again once it is ours
        entries = outstanding(store, settings.home)
        for entry in entries:
            tombstone = _read(entry)
            workspace = Workspace(store, _root_of(store, tombstone), settings.logs)
            is_there = workspace.root.is_dir()
            on_disk = is_there and entry.is_pending
            erase(workspace, settings, entry.name, tombstone, on_disk=on_disk)
            finished += [entry] if is_there or not tombstone.files else []
    if any(entry.is_pending for entry in entries):
        clear_rotating(settings.home)
    empty_wal(store)
    for entry in finished:
        entry.finish()


def missed_by(database: Path, home: Path) -> list[Tombstone]:
    """List the forgets made in this home since a backup was."""
    with explained(database), closing(open_read_only(database)) as backup:
        has_forgets = backup.table_exists("main", "forgets")
        had = {name for (name,) in backup.execute(statement("forget/names"))} if has_forgets else set()
    return [_read(entry) for entry in entries_in(home) if entry.name not in had]


def without_forgotten_lines(tombstones: Sequence[Tombstone], path: str, content: bytes) -> bytes | None:
    """Cut a file from a backup before it is put back. None means that the whole file was forgotten."""
    if not tombstones or not path.lower().endswith((".md", ".jsonl")):
        return content
    page = Page(path, content)
    for tombstone in tombstones:
        cut_page(page, tombstone)
    return page.content()


def _read(entry: JournalEntry) -> Tombstone:
    try:
        return msgspec.json.decode(entry.file.read_bytes(), type=Tombstone)
    except (OSError, msgspec.DecodeError) as error:
        raise StoreError(f"cannot read the tombstone {entry.file} ({error}); restore or delete it") from error


def _root_of(store: Store, tombstone: Tombstone) -> Path:
    roots = {known.id: known.root for known in known_workspaces(store)}
    return roots.get(tombstone.workspace, Path(tombstone.root))
