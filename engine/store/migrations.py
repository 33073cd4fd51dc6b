"""Makes the file, and brings it to this version's format in numbered steps, each one transaction."""

from contextlib import AbstractContextManager, closing
from functools import cache
from pathlib import Path

import apsw

from engine.common.files import named_in_failure
from engine.common.resources import MIGRATIONS
from engine.errors import SchemaChanged, StoreError
from engine.store.connection import backups_in, keeps_wal, snapshot

APPLICATION_ID = 0x4D4F4F4E  # "MOON"
SIDE_FILES = ("-wal", "-shm")


@cache
def steps() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(MIGRATIONS.glob("*.sql"))}


def latest_version() -> int:
    return max(steps())


def checked_version(connection: apsw.Connection) -> int:
    """Read the file's format version, and refuse a file that is not ours to change."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).get
    if tables and application != APPLICATION_ID:
        raise StoreError(f"{connection.filename} is another program's database; set MOON_HOME elsewhere")
    if version > latest_version():
        raise SchemaChanged(
            f"{connection.filename} has format {version}, newer than this version's {latest_version()}. "
            "It was left untouched; run `engine update`"
        )
    return int(version)


def is_lost(path: Path) -> bool:
    """Whether a home that has had a database, as its backups show, has none now."""
    return not (path.exists() and path.stat().st_size) and bool(backups_in(path.parent))


def provide_file(path: Path) -> None:
    """Makes sure that there is a file to open, and that no other file's WAL would be replayed into it."""
    if is_lost(path):
        raise StoreError(
            f"{path} is missing, but this home has backups. Run `engine restore`, "
            "or `engine repair --force` to start with an empty memory"
        )
    if _is_in_use(path):
        return
    with named_in_failure("create", path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock(path):
            if not _is_in_use(path):  # another process may have been first
                for suffix in SIDE_FILES:
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
            if not path.exists():  # opening a live file outside apsw would drop this process's locks
                path.touch(0o600)


def migrate(connection: apsw.Connection) -> None:
    if checked_version(connection) == latest_version() and keeps_wal(connection):
        return
    path = Path(connection.filename)
    with _lock(path):
        version = checked_version(connection)  # another process may have been first
        if 0 < version < latest_version():
            snapshot(connection, path.parent / "backups" / f"memory-format-{version}.db")
        connection.pragma("journal_mode", "wal")
        for number, step in steps().items():
            if number > version:
                _apply(connection, number, step)


def _is_in_use(path: Path) -> bool:
    if not path.exists():
        return False
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
        return keeps_wal(connection)


def _lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # slow to import, and seldom needed

    return FileLock(path.with_name("migrate.lock"), mode=0o600)


def _apply(connection: apsw.Connection, number: int, step: Path) -> None:
    with connection:
        # apsw runs a script only as far as its rows are read.
        connection.execute(step.read_text("utf-8")).fetchall()
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", number)
