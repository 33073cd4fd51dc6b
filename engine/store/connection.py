"""How a connection is set up, and what its failures mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import apsw
import peewee

from engine.errors import StoreBusy, StoreError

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


def connect(path: Path, flags: int, wait_secs: float) -> apsw.Connection:
    """On a disk with no room for the WAL's index, a connection that can still read, but not write."""
    try:
        return _opened(str(path), flags, wait_secs)
    except (apsw.IOError, apsw.FullError, apsw.CantOpenError):
        wal = Path(f"{path}-wal")
        if wal.exists() and wal.stat().st_size:  # the file alone would be out of date
            raise
        uri = f"{path.absolute().as_uri()}?immutable=1"
        return _opened(uri, apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI, wait_secs)


def open_read_only(path: Path, wait_secs: float = 5) -> apsw.Connection:
    with explained(path):
        return connect(path, apsw.SQLITE_OPEN_READONLY, wait_secs)


def _opened(name: str, flags: int, wait_secs: float) -> apsw.Connection:
    connection = apsw.Connection(name, flags=flags)
    try:
        connection.set_busy_timeout(int(wait_secs * 1000))
        configure(connection)
        connection.pragma("user_version")  # the first read is what needs the index
    except apsw.Error:
        connection.close()
        raise
    return connection


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's reports about the file into errors that say what to do. Others are bugs, and pass."""
    try:
        yield
    except (apsw.Error, peewee.PeeweeException) as error:
        match getattr(error, "orig", error):
            case apsw.BusyError() if "locked" in str(error):  # an unfinished statement is "busy" too
                raise StoreBusy(f"{path} is locked by another process; try again") from error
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
