"""The few daily backups that the maintenance lane keeps."""

import shutil
from datetime import date
from pathlib import Path

from engine.errors import StoreError
from engine.store.connection import explained
from engine.store.database import Store
from engine.store.snapshot import snapshot

FOLDER = "backups/rotating"
_ROOM_FOR_COPIES = 2  # a backup must not be what fills the disk


def rotating_backups(home: Path) -> list[Path]:
    """Oldest first."""
    return sorted((home / FOLDER).glob("memory-*.db"))


def is_backup_due(home: Path, today: date) -> bool:
    return not _backup_of(home, today).exists()


def rotate(store: Store, keep: int) -> Path:
    """Makes today's backup, and only once it is found sound drops all but the newest `keep`."""
    home = store.path.parent
    target = _backup_of(home, store.today())
    if shutil.disk_usage(home).free < _ROOM_FOR_COPIES * store.path.stat().st_size:
        raise StoreError(f"the disk that holds {home} is too full for a backup")
    target.parent.parent.mkdir(mode=0o700, exist_ok=True)  # made on the way, it would be open to all
    with explained(store.path):
        snapshot(store.connection, target, check="quick_check")
    earlier = [backup for backup in rotating_backups(home) if backup != target]
    for backup in earlier[: max(len(earlier) + 1 - keep, 0)]:
        backup.unlink()
    return target


def clear_rotating(home: Path) -> list[Path]:
    """Deletes them all, and any still being written, so that none holds what was just forgotten."""
    files = sorted((home / FOLDER).glob("memory-*"))
    for file in files:
        file.unlink(missing_ok=True)
    return files


def _backup_of(home: Path, day: date) -> Path:
    return home / FOLDER / f"memory-{day}.db"
