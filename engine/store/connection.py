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


def open_read_only(path: Path) -> apsw.Connection:
    with explained(path):
        connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
        connection.set_busy_timeout(5000)
        configure(connection)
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
                raise StoreError(f"cannot use {path} ({error}); check its folder's permissions") from error
        raise
