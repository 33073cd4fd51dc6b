"""Brings a file to this version's format: numbered SQL steps, forward only, each one transaction."""

from functools import cache
from pathlib import Path

import apsw

from engine.common.resources import MIGRATIONS
from engine.errors import SchemaChanged, StoreError
from engine.store.snapshot import snapshot

APPLICATION_ID = 0x4D4F4F4E  # "MOON"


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


def migrate(connection: apsw.Connection) -> None:
    if checked_version(connection) == latest_version():
        return
    from filelock import FileLock

    path = Path(connection.filename)
    with FileLock(path.with_name("migrate.lock"), mode=0o600):
        version = checked_version(connection)  # another process may have been first
        if 0 < version < latest_version():
            snapshot(connection, path.parent / "backups" / f"memory-format-{version}.db")
        connection.pragma("journal_mode", "wal")
        for number, step in steps().items():
            if number > version:
                _apply(connection, number, step)


def _apply(connection: apsw.Connection, number: int, step: Path) -> None:
    with connection:
        # apsw runs a script only as far as its rows are read.
        connection.execute(step.read_text("utf-8")).fetchall()
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", number)
