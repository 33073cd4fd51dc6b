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


class _NativeCalls:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._exiting = False

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._changed:
            if self._exiting:
                raise ModelUnavailable("the process is ending")
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def finish(self) -> None:
        with self._changed:
            self._exiting = True
            self._changed.wait_for(lambda: not self._running, _LONGEST_WAIT_SECS)


_calls = _NativeCalls()
atexit.register(_calls.finish)
delaying_exit = _calls.running
