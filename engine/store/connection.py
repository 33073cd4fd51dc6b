"""How a connection is set up, how it is copied, and what its failures mean to a user."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import apsw
import peewee

from engine.common.files import named_in_failure, replacing
from engine.errors import StoreBusy, StoreError

Check = Literal["quick_check", "integrity_check"]

LOCK_WAIT_SECS = 30.0
WAL_SIZE_LIMIT = 16 * 1024 * 1024

_PRAGMAS = {
    "foreign_keys": "on",
    "synchronous": "full",  # an acknowledged turn survives a power cut
    "fullfsync": "on",  # on macOS, only this reaches past the drive's cache
    "secure_delete": "on",  # what is forgotten leaves no bytes in free pages
    "journal_size_limit": WAL_SIZE_LIMIT,
    "temp_store": "memory",
    # No mmap_size: it measures slower, as the mapping is dropped whenever another connection writes.
}


def configure(connection: apsw.Connection) -> None:
    for name, value in _PRAGMAS.items():
        connection.pragma(name, value)
    # Otherwise a statement with a bound LIMIT is compiled again each time it runs.
    connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
    # Importing sqlite_vec would import numpy, which most commands do not need.
    package = find_spec("sqlite_vec")
    assert package and package.origin
    connection.enable_load_extension(True)
    connection.load_extension(str(Path(package.origin).with_name("vec0")))
    connection.enable_load_extension(False)


def connect(path: Path, flags: int = apsw.SQLITE_OPEN_READWRITE) -> apsw.Connection:
    """On a disk with no room for the WAL's index, a connection that can still read, but not write."""
    try:
        return _opened(str(path), flags)
    except (apsw.IOError, apsw.FullError, apsw.CantOpenError):
        wal = Path(f"{path}-wal")
        if wal.exists() and wal.stat().st_size:  # the file alone would be out of date
            raise
        uri = f"{path.absolute().as_uri()}?immutable=1"
        return _opened(uri, apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)


def open_read_only(path: Path) -> apsw.Connection:
    with explained(path):
        return connect(path, apsw.SQLITE_OPEN_READONLY)


def _opened(name: str, flags: int) -> apsw.Connection:
    connection = apsw.Connection(name, flags=flags)
    try:
        connection.set_busy_timeout(int(LOCK_WAIT_SECS * 1000))
        configure(connection)
        connection.pragma("user_version")  # the first read is what needs the index
    except apsw.Error:
        connection.close()
        raise
    return connection


def named_rows(cursor: apsw.Cursor) -> list[dict[str, Any]]:
    """Reads them all at once: a read left open would stop a writer from trimming its WAL."""
    return [dict(zip((name for name, _ in cursor.get_description()), row, strict=True)) for row in cursor]


def keeps_wal(connection: apsw.Connection) -> bool:
    """Read from the file's own header, past any WAL. An empty file keeps none, and nor does a backup."""
    return connection.read("main", 0, 18, 2)[1] not in (b"\0\0", b"\1\1")


def backups_in(home: Path) -> list[Path]:
    return [path for path in home.glob("backups/**/memory-*") if path.suffix in (".db", ".zip")]


def snapshot(source: apsw.Connection, target: Path, *, check: Check | None = None) -> None:
    """An owner-only copy of a database in use. It appears only once it is whole, and has passed `check`."""
    with named_in_failure("write", target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(target) as draft, explained(target):
            with closing(apsw.Connection(str(draft))) as copy:
                with copy.backup("main", source, "main") as backup:
                    backup.step()
                copy.pragma("journal_mode", "delete")  # one file, with no WAL beside it
            if fault := check and damage(draft, check):
                raise StoreError(f"{source.filename} is damaged ({fault}); run `engine restore`")


def damage(database: Path, check: Check = "integrity_check") -> str | None:
    """What is wrong with a database file, if anything."""
    try:
        with closing(connect(database, apsw.SQLITE_OPEN_READONLY)) as connection:
            verdict = str(connection.execute(f"PRAGMA {check}(1)").get)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's reports about the file into errors that say what to do. Others are bugs, and pass."""
    try:
        yield
    except (apsw.Error, peewee.PeeweeException) as error:
        match getattr(error, "orig", error):
            case apsw.BusyError() if "locked" in str(error):  # an unfinished statement is "busy" too
                raise StoreBusy(f"{path} is locked by another process; try again") from error
            case apsw.ConnectionClosedError():
                raise StoreError(f"{path} was closed or replaced meanwhile; try again") from error
            case apsw.CorruptError() | apsw.NotADBError():
                raise StoreError(
                    f"{path} is damaged ({error}). It was kept as it is; run `engine restore` with a backup"
                ) from error
            case apsw.FullError() | apsw.IOError():
                raise StoreError(f"cannot write {path} ({error}); is the disk full?") from error
            case apsw.ReadOnlyError() | apsw.CantOpenError() | apsw.PermissionsError():
                raise StoreError(
                    f"cannot use {path} ({error}); is the disk full? If not, check its folder's permissions"
                ) from error
        raise
