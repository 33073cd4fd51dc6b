"""Makes the process's exit wait for native code that a background thread is running.

Python ends a daemon thread that comes back from native code during shutdown, and when that code is C++,
as onnxruntime is, the whole process aborts.
"""

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import ModelUnavailable

_LONGEST_WAIT_SECS = 30  # a model that has hung must not keep the process alive

_changed, _exiting = threading.Condition(), threading.Event()
_running: list[None] = []


@contextmanager
def delaying_exit() -> Iterator[None]:
    with _changed:
        if _exiting.is_set():
            raise ModelUnavailable("the process is ending")
        _running.append(None)
    try:
        yield
    finally:
        with _changed:
            _running.pop()
            _changed.notify_all()


@atexit.register
def _wait_for_native_code() -> None:
    with _changed:
        _exiting.set()
        _changed.wait_for(lambda: not _running, _LONGEST_WAIT_SECS)
