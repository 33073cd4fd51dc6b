"""Which engine is the home's own: the one that holds engine.lock, and so answers its socket.

It leaves a card beside the lock that says who it is. Taking the card away asks it to leave.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import msgspec
from filelock import FileLock, Timeout

from engine.common.files import write_atomically
from engine.errors import EngineError, InputError
from engine.version import IS_CHECKOUT, VERSION

Kind = Literal["client", "gateway", "daemon"]  # who started it; each takes the place of those before it
LOCK, CARD = "engine.lock", "engine.json"
_PATIENCE_SECS = 30


@dataclass(frozen=True)
class Resident:
    kind: Kind
    pid: int
    version: str
    started_at: int


def last_resident(home: Path) -> Resident | None:
    """Reads the card, which an engine that was killed leaves behind."""
    try:
        return msgspec.json.decode((home / CARD).read_bytes(), type=Resident)
    except (OSError, ValueError):
        return None


def resident(home: Path) -> Resident | None:
    """The system frees a dead process's lock, so this is never stale, as a stored pid can be."""
    found = last_resident(home)
    return found if found and _is_locked(home) else None


@contextmanager
def residing(home: Path, kind: Kind) -> Iterator[Path]:
    """Makes this process the home's engine, and gives its card. InputError if another keeps the place."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock, card = FileLock(home / LOCK, mode=0o600), home / CARD

    def has_moved_in() -> bool:
        with suppress(Timeout):
            return bool(lock.acquire(timeout=0.2))  # `status` holds it for an instant
        if other := last_resident(home):
            if get_args(Kind).index(other.kind) >= get_args(Kind).index(kind):
                raise InputError(f"a {other.kind} is already watching {home}; see `engine restart`")
            card.unlink(missing_ok=True)
        return False

    if not comes_true(has_moved_in):
        raise InputError(f"another engine has not let go of {home / LOCK}")
    try:
        this_one = Resident(kind, os.getpid(), VERSION, time.time_ns() // 10**6)
        write_atomically(card, msgspec.json.encode(this_one))
        yield card
    finally:
        card.unlink(missing_ok=True)
        lock.release()


def dismiss(home: Path) -> Resident | None:
    """Has a daemon or a client's engine end after its current step, and gives it. A gateway's stays."""
    found = resident(home)
    if not found or found.kind == "gateway":
        return None
    (home / CARD).unlink(missing_ok=True)
    if not comes_true(lambda: not _is_locked(home) or (home / CARD).exists()):
        raise EngineError(f"the engine (pid {found.pid}) is still in a step, and will end after it")
    return found


def require_installed() -> None:
    if IS_CHECKOUT:
        raise InputError(
            "a daemon is refused from an editable checkout, where its code can change under it; "
            "install the package, or use `engine watch --once`"
        )


def comes_true(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _is_locked(home: Path) -> bool:
    try:
        with FileLock(home / LOCK, timeout=0, mode=0o600):
            return False
    except Timeout:
        return True
