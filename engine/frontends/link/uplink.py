"""The one connection that a linked machine's warm engine keeps, and the turns that wait for it."""

import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from engine.chats.withholding import fit_to_keep
from engine.errors import EngineError
from engine.frontends import rpc
from engine.frontends.link.ssh import Connection
from engine.frontends.spool import SPOOL, deliver, keep, waiting_calls
from engine.runtime import Runtime

QUEUE = f"{SPOOL}/linked"
_DELIVERY_SECS = 120
# A host that refuses the login must not be tried so often that it bans this machine.
_RETRY_SECS, _LONGEST_RETRY_SECS = 2, 120


def queued_calls(home: Path) -> list[Path]:
    return waiting_calls(home / QUEUE)


class Uplink:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._connection: Connection | None = None
        self._connecting = threading.Lock()
        self._sender = ThreadPoolExecutor(1, "queue")
        self._prompts: dict[object, list[object]] = {}  # each session's last, as it was typed

    def call(self, call: rpc.Message, wait_secs: float, *, after_queue: bool) -> rpc.Message:
        if after_queue:
            self._connected().ping()
            self._sender.submit(self._deliver).result()
        return self._connected().call(self._redacted(call), wait_secs)

    def queue(self, call: rpc.Message, wait_secs: float) -> None:
        """A call leaves the disk only once it is acknowledged. One that is sent twice is recorded once."""
        keep(self._runtime.settings.home / QUEUE, self._redacted(call))
        wait([self._sender.submit(self._deliver)], wait_secs)

    def keep_up(self, stop: threading.Event) -> None:
        """Stays connected, so that a prompt need not wait for a login, and delivers what waits."""
        pause = 0.0
        with suppress(CancelledError, RuntimeError):  # it has been closed
            while not stop.wait(pause):
                has_failed = self._runtime.settings.link and self._sender.submit(self._deliver).exception()
                pause = min(max(2 * pause, _RETRY_SECS), _LONGEST_RETRY_SECS) if has_failed else _RETRY_SECS

    def close(self) -> None:
        self._sender.shutdown(wait=False, cancel_futures=True)
        if self._connection:
            self._connection.close()

    def _redacted(self, call: rpc.Message) -> rpc.Message:
        params = call["params"]
        if not (messages := params.get("messages")):
            return call
        # A reply may come apart from the prompt that says what is to be kept of it.
        session = params.get("session_id")
        before = self._prompts.get(session, [])
        self._prompts[session] = [each for each in messages if each.get("role") == "user"][-1:] or before
        return call | {"params": params | {"messages": fit_to_keep([*before, *messages])[len(before) :]}}

    def _deliver(self) -> None:
        connection = self._connected()
        connection.check()
        try:
            deliver(self._runtime.settings.home / QUEUE, partial(connection.call, wait_secs=_DELIVERY_SECS))
        except EngineError as error:
            connection.close(str(error))
            raise

    def _connected(self) -> Connection:
        settings = self._runtime.settings
        if not settings.link:
            raise EngineError("this machine is no longer linked")
        with self._connecting:
            last = self._connection
            if last and (last.link, last.wishes) != (settings.link, settings.wishes):
                last.close()
            elif last and (not last.failure or time.monotonic() - last.started_at < _RETRY_SECS):
                return last
            self._connection = Connection(settings.link, settings)
            return self._connection
