"""The store: transactions on the one SQLite file, and the questions in sql/."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from datetime import UTC, date, datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import apsw
from playhouse.apsw_ext import APSWDatabase

from engine.common.resources import SQL
from engine.errors import SchemaChanged, StoreBusy, StoreError
from engine.store import migrations
from engine.store.connection import connect, explained
from engine.store.models import active_database

Clock = Callable[[], float]  # seconds since 1970, as time.time gives them

LOCK_WAIT_SECS = 30.0
_DEFERRED_WAIT_SECS = 0.25  # all that closing waits for the lock on behalf of a log row

log = logging.getLogger(__name__)


@cache
def statement(name: str) -> str:
    return (SQL / f"{name}.sql").read_text("utf-8")


class _Database(APSWDatabase):  # type: ignore[misc]  # playhouse has no types
    """Gives each thread its own connection, and remembers them so that all can be closed."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), timeout=LOCK_WAIT_SECS, returning_clause=True)
        self.connections: WeakSet[apsw.Connection] = WeakSet()

    def _connect(self) -> apsw.Connection:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
        connection = connect(Path(self.database), flags, LOCK_WAIT_SECS)
        self.connections.add(connection)
        return connection


class Store:
    """Models work inside `reading()` and `writing()`. A nested block joins the outer one."""

    def __init__(self, path: Path, *, clock: Clock = time.time, zone: tzinfo = UTC) -> None:
        self.path = path
        self.zone = zone
        self._clock = clock
        self._database = _Database(path)
        self._write_turn = threading.RLock()
        self._deferred = ThreadPoolExecutor(1, "deferred-writes")
        self._closing = False
        self._undoing: list[Callable[[], None]] = []  # guarded by _write_turn
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():  # opening a live file outside apsw would drop this process's locks
                path.touch(0o600)
        except OSError as error:
            raise StoreError(f"cannot create {path}: {error.strerror}") from error
        with explained(path):
            migrations.migrate(self.connection)

    def now(self) -> int:
        return int(self._clock() * 1000)

    def day_of(self, at: int) -> date:
        return datetime.fromtimestamp(at / 1000, self.zone).date()

    def start_of(self, day: date) -> int:
        return int(datetime(day.year, day.month, day.day, tzinfo=self.zone).timestamp() * 1000)

    def end_of(self, day: date) -> int:
        return (
            int(datetime(day.year, day.month, day.day, 23, 59, 59, tzinfo=self.zone).timestamp()) * 1000 + 999
        )

    def today(self) -> date:
        return self.day_of(self.now())

    @property
    def connection(self) -> apsw.Connection:
        """This thread's connection."""
        connection: apsw.Connection = self._database.connection()
        return connection

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view of the file. It never waits for a writer."""
        with self._transaction("DEFERRED"):
            yield

    @contextmanager
    def writing(self, wait_secs: float = LOCK_WAIT_SECS) -> Iterator[None]:
        """All or nothing. Raises StoreBusy if the write lock is not free within `wait_secs`."""
        # Queueing here spares this process's threads SQLite's sleep-and-retry.
        if not self._write_turn.acquire(timeout=wait_secs):
            raise StoreBusy(f"{self.path} is busy with another write; try again")
        try:
            with self._transaction("IMMEDIATE", wait_secs):
                yield
        finally:
            self._write_turn.release()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within `writing()`: a failure takes back only what was done inside this block."""
        connection = self.connection
        connection.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            if connection.in_transaction:
                connection.execute("ROLLBACK TO part; RELEASE part")
            raise
        connection.execute("RELEASE part")

    def prepare_commit(self, *, on_rollback: Callable[[], None]) -> None:
        """Call it in `writing()`, before changing anything outside the database.

        It writes out the pages changed so far, so that a full disk shows now. If the transaction fails all
        the same, `on_rollback` runs.
        """
        self._undoing.append(on_rollback)
        self.connection.cache_flush()

    @contextmanager
    def _transaction(self, lock: str, wait_secs: float = LOCK_WAIT_SECS) -> Iterator[None]:
        token = active_database.set(self._database)
        try:
            with explained(self.path):
                if self.connection.in_transaction:
                    yield
                    return
                connection = self._begin(lock, wait_secs)
                undoing = self._undoing if lock == "IMMEDIATE" else []
                try:
                    if connection.execute("PRAGMA user_version").get != migrations.latest_version():
                        raise SchemaChanged(f"another version changed the format of {self.path}")
                    yield
                    connection.execute("COMMIT")
                    undoing.clear()
                finally:
                    while undoing:
                        undoing.pop()()
                    if connection.in_transaction:  # SQLite rolls back by itself when the disk is full
                        connection.execute("ROLLBACK")
        finally:
            active_database.reset(token)

    def _begin(self, lock: str, wait_secs: float) -> apsw.Connection:
        if self.connection.readonly("main"):  # it was opened on a full disk, which may have room by now
            self._database.close()
        connection = self.connection
        connection.set_busy_timeout(int(wait_secs * 1000))
        try:
            connection.execute(f"BEGIN {lock}")
        finally:
            connection.set_busy_timeout(int(LOCK_WAIT_SECS * 1000))
        return connection

    def query(self, name: str, /, **parameters: object) -> list[Any]:
        """The rows of sql/<name>.sql, as tuples. Lists, tuples and dicts are bound as JSON."""
        bound: dict[str, Any] = {
            key: json.dumps(value) if isinstance(value, list | tuple | dict) else value
            for key, value in parameters.items()
        }
        with explained(self.path):
            return self.connection.execute(statement(name), bound).fetchall()

    def run_each(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Runs sql/<name>.sql once for each row of parameters."""
        with explained(self.path):
            self.connection.executemany(statement(name), rows).fetchall()

    def defer(self, write: Callable[[], object]) -> None:
        """Runs `write` in a transaction of its own, in order, while the caller goes on."""
        self._deferred.submit(self._write_when_free, write)

    def flush(self, wait_secs: float = LOCK_WAIT_SECS) -> bool:
        """Waits for the writes deferred so far, and tells whether they are done."""
        return not wait([self._deferred.submit(lambda: None)], wait_secs).not_done

    def _write_when_free(self, write: Callable[[], object]) -> None:
        while True:
            try:
                self.connection.pragma("synchronous", "normal")  # nobody was promised these rows
                with self.writing(_DEFERRED_WAIT_SECS):
                    write()
                return
            except StoreBusy:
                if self._closing:
                    return
            except Exception as error:
                log.warning("a deferred write failed: %s", error)
                return

    def close(self) -> None:
        self._closing = True
        self._deferred.shutdown()
        for connection in list(self._database.connections):
            connection.close()
