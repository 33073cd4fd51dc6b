"""Backups of memory.db: the daily few, those taken on an occasion, and putting one back."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from engine.errors import InputError, NotFound, StoreError
from engine.store import migrations
from engine.store.connection import backups_in, connect, damage, explained, open_read_only, snapshot
from engine.store.database import Store

_ROTATING = "backups/rotating"
# Copies that nobody asked for, and drafts of any.
_SPARE = ("rotating/*", ".memory-*", "memory-format-*.db", "memory-*-before-update.db")


@dataclass(frozen=True)
class Contents:
    messages: int
    documents: int
    bytes: int

    @classmethod
    def of(cls, backup: Path) -> "Contents":
        with explained(backup), closing(open_read_only(backup)) as connection:
            if connection.pragma("application_id") != migrations.APPLICATION_ID:
                raise InputError(f"{backup} is not a backup of memory.db; nothing was replaced")
            migrations.checked_version(connection)
            counts = "SELECT (SELECT count(*) FROM messages), (SELECT count(*) FROM documents)"
            messages, documents = connection.execute(counts).get
        return cls(messages, documents, backup.stat().st_size)

    def __str__(self) -> str:
        return f"{self.messages:,} messages, {self.bytes / 1e6:.1f} MB"


def backup_path(home: Path, occasion: str) -> Path:
    return home / "backups" / f"memory-{_stamp()}-{occasion}.db"


def require_new(target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} already exists; a backup never overwrites a file")


def back_up(database: Path, target: Path) -> Contents:
    if not database.is_file():
        raise NotFound(f"there is nothing to back up: {database} does not exist")
    require_new(target)
    with explained(database), closing(open_read_only(database)) as source:
        snapshot(source, target, check="integrity_check")
    return Contents.of(target)


def rotating_backups(home: Path) -> list[Path]:
    """Oldest first."""
    return sorted((home / _ROTATING).glob("memory-*.db"))


def daily_backup(home: Path, day: date) -> Path:
    return home / _ROTATING / f"memory-{day}.db"


def require_room(folder: Path, size: int) -> None:
    """For a copy of a database and as much again, since a backup must not be what fills the disk."""
    if shutil.disk_usage(folder).free < 2 * size:
        raise StoreError(f"the disk that holds {folder} is too full for a copy of {size:,} bytes")


def rotate(store: Store, keep: int) -> Path:
    """Makes today's backup, and only once it is found sound drops all but the newest `keep`.

    A database never loses a message, so one that has fewer than a backup is not that backup's successor, and
    does not displace it.
    """
    home = store.path.parent
    target = daily_backup(home, store.today())
    require_room(home, store.path.stat().st_size)
    target.parent.parent.mkdir(mode=0o700, exist_ok=True)  # made on the way, it would be open to all
    with explained(store.path):
        snapshot(store.connection, target, check="quick_check")
    newest_first = [target, *(backup for backup in reversed(rotating_backups(home)) if backup != target)]
    fullest = max(newest_first, key=_fullness)
    for backup in set(newest_first[keep:]) - {fullest}:
        backup.unlink()
    return target


def clear_spare_backups(home: Path) -> list[Path]:
    """Deletes the copies that nobody asked for, so that none holds what was just forgotten."""
    files = [file for pattern in _SPARE for file in sorted(home.glob(f"backups/{pattern}"))]
    for file in files:
        file.unlink(missing_ok=True)
    return files


def newest_backup(home: Path) -> Path:
    """Passes over an empty one, and the copies that `restore` takes, or a second would undo the first."""
    if not (backups := backups_in(home)):
        raise NotFound(f"{home / 'backups'} holds no backup; name the file to restore")
    return max(
        backups,
        key=lambda path: ("before-restore" not in path.name, any(_fullness(path)), path.stat().st_mtime_ns),
    )


def put_back(backup: Path, database: Path) -> Path | None:
    """Makes a sound backup the live database. Returns where the replaced one was kept."""
    was_usable = database.is_file() and database.stat().st_size and not damage(database)
    kept = None if was_usable else start_afresh(database)
    # Copying through SQLite, in one transaction, is safe while a gateway has the file open.
    with explained(database), closing(open_read_only(backup)) as source, closing(connect(database)) as live:
        with live.backup("main", source, "main") as copy:
            copy.step(0)  # takes the write lock, so that no turn comes between the two copies
            if was_usable or any(_fullness(database)):
                back_up(database, kept := backup_path(database.parent, "before-restore"))
            copy.step()
        live.pragma("journal_mode", "wal")
    return kept


def start_afresh(database: Path) -> Path | None:
    """Makes an empty database. Returns where the old one was set aside, with its WAL."""
    aside = database.with_name(f"{database.name}.damaged-{_stamp()}")
    for suffix in (*migrations.SIDE_FILES, ""):
        if (part := Path(f"{database}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database.touch(0o600)
    with explained(database), closing(connect(database)) as new:
        migrations.migrate(new)
    return aside if aside.exists() else None


def _fullness(backup: Path) -> tuple[int, bool]:
    try:
        contents = Contents.of(backup)
    except (StoreError, InputError):
        return 0, False
    return contents.messages, contents.documents > 0


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"[:-3]
