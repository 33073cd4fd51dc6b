"""The watcher as a process of its own, for homes that no gateway maintains.

Only a daemon takes daemon.lock and writes daemon.pid, so `stop` cannot reach a gateway's engine.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from engine.errors import EngineError, InputError
from engine.resources import IS_CHECKOUT
from engine.settings import Settings
from engine.watcher.status import is_held

LOCK_FILE = "daemon.lock"
PID_FILE = "daemon.pid"
PATIENCE_SECS = 30


def require_installed() -> None:
    if IS_CHECKOUT:
        raise InputError(
            "a daemon is refused from an editable checkout, where its code can change under it; "
            "install the package, or use `engine watch --once`"
        )


def daemon_pid(settings: Settings) -> int | None:
    if not is_held(settings.home / LOCK_FILE):
        return None
    try:
        return int((settings.home / PID_FILE).read_text())
    except (FileNotFoundError, ValueError):  # it is just starting, or just ending
        return None


@contextmanager
def as_the_daemon(settings: Settings, on_stop: Callable[[], None]) -> Iterator[None]:
    """Makes this process the home's one daemon, and calls `on_stop` when it is asked to end."""
    lock = FileLock(settings.home / LOCK_FILE, mode=0o600)
    try:
        lock.acquire(timeout=1)  # `status` holds it for an instant
    except Timeout:
        raise InputError(f"a daemon is already watching {settings.home}; see `engine restart`") from None
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, lambda *_: on_stop())
    try:
        (settings.home / PID_FILE).write_text(str(os.getpid()))
        yield
    finally:
        (settings.home / PID_FILE).unlink(missing_ok=True)
        lock.release()


def stop_daemon(settings: Settings) -> int | None:
    """Asks the daemon to end after its current step, and waits. Gives its pid, if there was one."""
    pid = daemon_pid(settings)
    if pid is None:
        return None
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    if not _comes_true(lambda: not is_held(settings.home / LOCK_FILE)):
        raise EngineError(f"the daemon (pid {pid}) is still in a step, and will end after it")
    return pid


def start_daemon(settings: Settings, global_flags: Sequence[str]) -> int:
    """Starts `watch --daemon` detached from this terminal, and gives its pid once it is up."""
    settings.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    log_path = settings.logs / "watch.log"
    log_path.touch(0o600)
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "engine", *global_flags, "watch", "--daemon"],
            env={**os.environ, "MOON_HOME": str(settings.home)},
            cwd=settings.home,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    _comes_true(lambda: process.poll() is not None or daemon_pid(settings) is not None)
    if (pid := daemon_pid(settings)) is None:
        raise EngineError(f"the daemon did not start; see {log_path}")
    return pid


def _comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
