"""The home's tombstones/, which outlives memory.db. It holds no words.

A tombstone is written before anything is erased, and renamed once all is done. The table `forgets` names
those that a database has had, so one that it lacks means that it was restored, or made anew.
"""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from engine.common.files import write_atomically
from engine.errors import EngineError, StoreError
from engine.settings import Settings
from engine.store import ledger
from engine.store.database import Store

FOLDER = "tombstones"
_PENDING, _DONE = ".pending", ".json"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JournalEntry:
    file: Path

    @classmethod
    def begin(cls, home: Path, tombstone: bytes) -> "JournalEntry":
        file = home / FOLDER / f"{time.time_ns()}{_PENDING}"
        try:
            file.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(file, tombstone)
        except OSError as error:
            raise StoreError(f"cannot write {file}: {error.strerror}; nothing was erased") from error
        return cls(file)

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def is_pending(self) -> bool:
        return self.file.suffix == _PENDING

    def finish(self) -> None:
        if self.is_pending and self.file.exists():  # another process may have got there first
            self.file.replace(self.file.with_suffix(_DONE))

    def abandon(self) -> None:
        self.file.unlink(missing_ok=True)


def entries_in(home: Path) -> list[JournalEntry]:
    return [JournalEntry(file) for file in sorted((home / FOLDER).glob("[0-9]*"))]


def take_in(home: Path, files: Mapping[str, bytes], *, as_new: bool = False) -> None:
    """Adds another home's tombstones and ledger to this one's. `files` are those of its folder, by name.

    `as_new` is for a merge: the files here have not had those forgets yet.
    """
    had = {entry.name for entry in entries_in(home)}
    for name, content in files.items():
        file = home / FOLDER / Path(name).name
        if file.name == ledger.FILE.name:
            ledger.enter_missing(home, ledger.entries_in(content))
        elif file.stem.isdecimal() and file.stem not in had:
            write_atomically(file.with_suffix(_PENDING) if as_new else file, content)


def outstanding(store: Store, home: Path) -> list[JournalEntry]:
    """List the forgets that were cut short, and those that this database has not had, oldest first."""
    entries = entries_in(home)
    had = {name for (name,) in store.query("forget/names")} if entries else set()
    return [entry for entry in entries if entry.is_pending or entry.name not in had]


def finish_on_opening(store: Store, settings: Settings) -> None:
    """A failure must not make memory unreadable, so it is logged, and the next start tries again."""
    try:
        if outstanding(store, settings.home) or ledger.is_ahead_of(store):
            import_module("engine.forget.erase.erasing").finish_forgets(store, settings)
    except EngineError as error:
        log.warning("a forget is still unfinished: %s", error)
