"""Engines that run as processes of their own: the watcher, and one that a coding client has started.

Each takes <name>.lock and writes <name>.pid. A gateway's engine does neither, so `stop` cannot reach it.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from engine.common.resources import IS_CHECKOUT
from engine.errors import EngineError, InputError
from engine.maintenance.status import is_held
from engine.settings import Settings

WATCHER, ON_DEMAND = "daemon", "on-demand"
PATIENCE_SECS = 30


def require_installed() -> None:
    if IS_CHECKOUT:
        raise InputError(
            "a daemon is refused from an editable checkout, where its code can change under it; "
            "install the package, or use `engine watch --once`"
        )


def daemon_pid(settings: Settings, name: str = WATCHER) -> int | None:
    if not is_held(settings.home / f"{name}.lock"):
        return None
    try:
        return int((settings.home / f"{name}.pid").read_text())
    except (FileNotFoundError, ValueError):  # it is just starting, or just ending
        return None


@contextmanager
def as_the_daemon(
    settings: Settings, on_stop: Callable[[], None], name: str = WATCHER, wait_secs: float = 1
) -> Iterator[None]:
    """Makes this process the home's one daemon, and calls `on_stop` when it is asked to end."""
    lock = FileLock(settings.home / f"{name}.lock", mode=0o600)
    try:
        lock.acquire(timeout=wait_secs)  # `status` holds it for an instant
    except Timeout:
        raise InputError(f"a daemon is already watching {settings.home}; see `engine restart`") from None
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, lambda *_: on_stop())
    try:
        (settings.home / f"{name}.pid").write_text(str(os.getpid()))
        yield
    finally:
        (settings.home / f"{name}.pid").unlink(missing_ok=True)
        lock.release()


def stop_daemon(settings: Settings, name: str = WATCHER) -> int | None:
    """Asks the daemon to end after its current step, and waits. Gives its pid, if there was one."""
    pid = daemon_pid(settings, name)
    if pid is None:
        return None
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    if not _comes_true(lambda: not is_held(settings.home / f"{name}.lock")):
        raise EngineError(f"the daemon (pid {pid}) is still in a step, and will end after it")
    return pid


def await_daemon(settings: Settings) -> int:
    """Waits for the daemon that a service manager is starting, and gives its pid."""
    _comes_true(lambda: daemon_pid(settings) is not None)
    if (pid := daemon_pid(settings)) is None:
        raise EngineError("the watcher's service did not start; see the service manager's log")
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
