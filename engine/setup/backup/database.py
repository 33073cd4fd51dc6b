"""Backups of memory.db, and putting one back."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import apsw

from engine.errors import InputError, NotFound
from engine.store import migrations
from engine.store.connection import connect, explained, open_read_only
from engine.store.database import LOCK_WAIT_SECS
from engine.store.rotation import rotating_backups
from engine.store.snapshot import Check, damage_in, snapshot


@dataclass(frozen=True)
class Contents:
    messages: int
    bytes: int

    def __str__(self) -> str:
        return f"{self.messages:,} messages, {self.bytes / 1e6:.1f} MB"


def damage(database: Path, check: Check) -> str | None:
    """What is wrong with a database file, if anything."""
    try:
        with closing(connect(database, apsw.SQLITE_OPEN_READONLY, LOCK_WAIT_SECS)) as connection:
            return damage_in(connection, check)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        return str(error)


def backup_path(home: Path, occasion: str) -> Path:
    return home / "backups" / f"memory-{_stamp()}-{occasion}.db"


def newest_backup(home: Path) -> Path:
    """Not counting the copies that `restore` itself takes, or restoring twice would undo the first."""
    backups = [path for path in home.glob("backups/memory-*.db") if not path.stem.endswith("before-restore")]
    backups += rotating_backups(home)
    if not backups:
        raise NotFound(f"{home / 'backups'} holds no backup; name the file to restore")
    return max(backups, key=lambda path: path.stat().st_mtime_ns)


def require_new(target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} already exists; a backup never overwrites a file")


def back_up(database: Path, target: Path) -> Contents:
    if not database.is_file():
        raise NotFound(f"there is nothing to back up: {database} does not exist yet")
    require_new(target)
    with explained(database), closing(open_read_only(database)) as source:
        snapshot(source, target, check="integrity_check")
    return _contents(target)


def verified(backup: Path, database: Path) -> Contents:
    if not backup.is_file():
        raise NotFound(f"no backup at {backup}")
    if backup.resolve() == database.resolve():
        raise InputError(f"{backup} is the live database, not a backup")
    with explained(backup):
        if fault := damage(backup, "integrity_check"):
            raise InputError(f"{backup} is not a sound backup ({fault}); nothing was replaced")
    return _contents(backup)


def put_back(backup: Path, database: Path) -> Path | None:
    """Make a verified backup the live database. Returns where the replaced one was kept."""
    if not database.is_file() or damage(database, "integrity_check"):
        kept = move_aside(database)
        database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database.touch(0o600)
    else:
        kept = backup_path(database.parent, "before-restore")
        back_up(database, kept)
    # Copying through SQLite, in one transaction, is safe while a gateway has the file open.
    with (
        explained(database),
        closing(open_read_only(backup)) as source,
        closing(apsw.Connection(str(database))) as live,
    ):
        live.set_busy_timeout(int(LOCK_WAIT_SECS * 1000))
        with live.backup("main", source, "main") as copy:
            copy.step()
        live.pragma("journal_mode", "wal")
    return kept


def _contents(backup: Path) -> Contents:
    with closing(open_read_only(backup)) as connection:
        if connection.pragma("application_id") != migrations.APPLICATION_ID:
            raise InputError(f"{backup} is not a backup of memory.db; nothing was replaced")
        migrations.checked_version(connection)
        return Contents(connection.execute("SELECT count(*) FROM messages").get, backup.stat().st_size)


def move_aside(database: Path) -> Path | None:
    """With its WAL, which would otherwise be replayed into the new file."""
    aside = database.with_name(f"{database.name}.damaged-{_stamp()}")
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{database}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    return aside if aside.exists() else None


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"[:-3]
