"""The store: transactions on the one SQLite file, and the questions in sql/."""

import json
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager, suppress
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
from engine.store.connection import LOCK_WAIT_SECS, WAL_SIZE_LIMIT, connect, explained, keeps_wal
from engine.store.models import State, active_database

Clock = Callable[[], float]  # seconds since 1970, as time.time gives them

_BRIEF_SECS = 0.25  # the wait for a lock on behalf of a log row or a checkpoint, which holds others up

log = logging.getLogger(__name__)


@cache
def statement(name: str) -> str:
    return (SQL / f"{name}.sql").read_text("utf-8")


def _execute_within(connection: apsw.Connection, sql: str, wait_secs: float) -> None:
    connection.set_busy_timeout(int(wait_secs * 1000))
    try:
        connection.execute(sql).fetchall()
    finally:
        connection.set_busy_timeout(int(LOCK_WAIT_SECS * 1000))


class _Database(APSWDatabase):  # type: ignore[misc]  # playhouse has no types
    """Gives each thread its own connection, and remembers them so that all can be closed."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), timeout=LOCK_WAIT_SECS, returning_clause=True)
        self.connections: WeakSet[apsw.Connection] = WeakSet()
        migrations.provide_file(path)
        self._path = path
        self._file: os.stat_result | None = path.stat()
        migrations.migrate(self.connection())
        self._keeps_wal = keeps_wal(self.connection())

    def _connect(self) -> apsw.Connection:
        connection = connect(self._path)
        self.connections.add(connection)
        return connection

    @property
    def is_mid_transaction(self) -> bool:
        return bool(self._file and not self.is_closed() and self.connection().in_transaction)

    @property
    def is_replaced(self) -> bool:
        """Whether the path no longer leads to the file that was opened, or a backup was copied over it."""
        return self._has_moved or keeps_wal(self.connection()) != self._keeps_wal

    @property
    def _has_moved(self) -> bool:
        try:
            return not (self._file and os.path.samestat(self._file, self._path.stat()))
        except OSError:
            return True

    def let_go(self) -> None:
        """A file that was moved is given what its WAL holds. One that was written over must not be."""
        has_moved, self._file = self._has_moved, None
        for connection in list(self.connections):
            with suppress(apsw.Error), closing(connection):
                connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
                connection.set_busy_timeout(0)
                if has_moved:
                    connection.pragma("wal_checkpoint", "truncate")


class Store:
    """Models work inside `reading()` and `writing()`. A nested block joins the outer one."""

    def __init__(
        self,
        path: Path,
        *,
        clock: Clock = time.time,
        zone: tzinfo = UTC,
        on_opening: Callable[["Store"], None] = lambda _store: None,
    ) -> None:
        """`on_opening` runs now, and again whenever another file has taken this one's place."""
        self.path = path
        self.zone = zone
        self.unwritten: dict[object, Any] = {}  # what deferred writes will store, for this process's readers
        self._clock = clock
        self._on_opening = on_opening
        self._write_turn = threading.RLock()
        self._deferred = ThreadPoolExecutor(1, "deferred-writes")
        self._closing = False
        self._undoing: list[Callable[[], None]] = []  # guarded by _write_turn
        self._open()

    def _open(self) -> None:
        with explained(self.path):
            self._database = _Database(self.path)
        self._on_opening(self)

    def now(self) -> int:
        return int(self._clock() * 1000)

    def time_of(self, at: int) -> datetime:
        return datetime.fromtimestamp(at // 1000, self.zone)

    def day_of(self, at: int) -> date:
        return self.time_of(at).date()

    def start_of(self, day: date) -> int:
        return int(datetime(day.year, day.month, day.day, tzinfo=self.zone).timestamp() * 1000)

    def end_of(self, day: date) -> int:
        last_second = datetime(day.year, day.month, day.day, 23, 59, 59, tzinfo=self.zone)
        return int(last_second.timestamp()) * 1000 + 999

    def today(self) -> date:
        return self.day_of(self.now())

    @property
    def connection(self) -> apsw.Connection:
        """This thread's connection, to the file that is at `path` now."""
        if not self._database.is_mid_transaction and self._database.is_replaced:
            with self._write_turn:
                if self._database.is_replaced:  # another thread may have been first
                    self._database.let_go()
                    self._open()
        connection: apsw.Connection = self._database.connection()
        return connection

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view of the file. It never waits for a writer."""
        return self._transaction("DEFERRED")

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
        with explained(self.path):
            connection = self.connection
            token = active_database.set(self._database)
            try:
                if connection.in_transaction:
                    yield
                    return
                if connection.readonly("main"):  # it was opened on a full disk, which may have room by now
                    self._database.close()
                    connection = self._database.connection()
                _execute_within(connection, f"BEGIN {lock}", wait_secs)
                undoing = self._undoing if lock == "IMMEDIATE" else []
                try:
                    if connection.execute("PRAGMA user_version").get != migrations.latest_version():
                        raise SchemaChanged(f"another version changed the format of {self.path}")
                    yield
                    connection.execute("COMMIT")
                    if lock == "IMMEDIATE" and self._database.is_replaced:
                        raise StoreError(f"{self.path} was replaced during this write; try again")
                    undoing.clear()
                finally:
                    while undoing:
                        undoing.pop()()
                    if connection.in_transaction:  # SQLite rolls back by itself when the disk is full
                        connection.execute("ROLLBACK")
            finally:
                active_database.reset(token)

    def restart_wal(self) -> None:
        """SQLite's own checkpoints yield to readers, so under steady reading the WAL would grow for ever."""
        if Path(f"{self.path}-wal").stat().st_size > WAL_SIZE_LIMIT:
            with explained(self.path):
                _execute_within(self.connection, "PRAGMA wal_checkpoint(TRUNCATE)", _BRIEF_SECS)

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
                with self.writing(_BRIEF_SECS):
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
        with suppress(apsw.Error):
            if self._database.is_replaced:
                self._database.let_go()
        for connection in list(self._database.connections):
            with suppress(apsw.ThreadingViolationError):  # work that a turn did not wait for is still reading
                connection.close()


def read_state(store: Store, name: str, default: Any = None) -> Any:
    """One of the small named values that the engine keeps about itself."""
    rows = store.query("state", name=name)
    return json.loads(rows[0][0]) if rows else default


def write_state(store: Store, name: str, value: object) -> None:
    with store.writing():
        State.insert(name=name, value=json.dumps(value)).on_conflict_replace().execute()
