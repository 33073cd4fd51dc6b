"""Keeping the packets and the WAL from growing for ever."""

from datetime import timedelta

from engine.settings import Settings
from engine.store.connection import WAL_SIZE_LIMIT, explained
from engine.store.database import Store

_BATCH = 500  # rows in one transaction, so that a turn's write never waits long
_CHECKPOINT_WAIT_MS = 200


def tidy(store: Store, settings: Settings) -> int:
    """Tells how many packets were dropped."""
    before = store.start_of(store.today() - timedelta(days=settings.watcher.packet_retention_days))
    dropped = _prune(store, "maintenance/prune_packets", before)
    _prune(store, "maintenance/prune_access_log", before)
    _checkpoint(store)
    return dropped


def _prune(store: Store, question: str, before: int) -> int:
    total = 0
    while True:
        with store.writing():
            deleted = len(store.query(question, before=before, batch=_BATCH))
        total += deleted
        if deleted < _BATCH:
            return total


def _checkpoint(store: Store) -> None:
    """SQLite's own checkpoints yield to readers, so under steady reading the WAL would never restart."""
    wal = store.path.with_name(f"{store.path.name}-wal")
    if wal.stat().st_size <= WAL_SIZE_LIMIT:
        return
    connection = store.connection
    with explained(store.path):
        usual_wait = connection.pragma("busy_timeout")
        connection.set_busy_timeout(_CHECKPOINT_WAIT_MS)  # it holds up writers while it waits
        try:
            connection.pragma("wal_checkpoint", "TRUNCATE")
        finally:
            connection.set_busy_timeout(usual_wait)
