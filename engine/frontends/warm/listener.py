"""The engine's end of the socket.

A connection carries one call: a line with the client's build stamp, and a line of JSON with `method` and
`params` as for RPC. The reply is the report. Whoever holds engine.lock listens.
"""

import json
import logging
import os
import socket
import socketserver
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from engine.commands.registry import find_command, invoke_with_caller
from engine.common.json_lines import bounded_lines, decode
from engine.context import Context
from engine.errors import EngineError, InputError, SchemaChanged
from engine.frontends.spool import deliver_spool
from engine.frontends.warm.client import SOCKET, build_stamp

LOCK_FILE = "engine.lock"
_LONGEST_SOCKET_PATH = 100  # in bytes; macOS allows 104
_POLL_SECS = 0.2
HANDOVER_SECS = 4  # for an engine that is making way to finish its calls

log = logging.getLogger(__name__)


class SocketListener:
    def __init__(self, context: Context, wake: threading.Event) -> None:
        self._last_call = time.monotonic()
        self.retired = threading.Event()  # set once it is out of date, or is asked to end
        self._context = context
        self._wake = wake
        self._path = context.settings.home / SOCKET
        self._stamp = os.fsencode(build_stamp(str(context.settings.home)))

    def listen(self, idle_secs: float | None = None) -> None:
        """Answers calls until it is retired or idle. Gives up if another engine is listening."""
        lock = FileLock(self._path.with_name(LOCK_FILE), mode=0o600)
        with suppress(Timeout), lock.acquire(timeout=HANDOVER_SECS), self._bound() as server:
            while not self.retired.is_set() and self._path.exists():
                if idle_secs is not None and time.monotonic() - self._last_call > idle_secs:
                    break
                server.handle_request()

    @contextmanager
    def _bound(self) -> Iterator[socketserver.BaseServer]:
        with ExitStack() as stack:
            self._path.unlink(missing_ok=True)
            address = self._path
            if len(os.fsencode(address)) > _LONGEST_SOCKET_PATH:
                address = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="moon-")), SOCKET)
                self._path.symlink_to(address)
            handle: Any = self._handle  # the server only calls its handler, which need not be a class
            server = socketserver.ThreadingUnixStreamServer(str(address), handle, bind_and_activate=False)
            stack.enter_context(server)
            stack.callback(self._path.unlink, missing_ok=True)
            server.timeout, server.request_queue_size = _POLL_SECS, 128
            server.server_bind()
            address.chmod(0o600)  # before it listens, so nobody can have connected
            server.server_activate()
            yield server

    def _handle(self, connection: socket.socket, *_client_and_server: object) -> None:
        """Answers one call, and only then records what waits in the spool."""
        with connection.makefile("rb") as stream, suppress(ConnectionError):  # the client may stop waiting
            lines = bounded_lines(stream)
            stamp, call = next(lines, b"").rstrip(b"\n"), next(lines, b"")
            if not call:
                return
            connection.sendall(self._answer(stamp, call) + b"\n")
            connection.shutdown(socket.SHUT_WR)
        try:
            deliver_spool(self._context)
        except EngineError as error:
            log.warning("the spool waits for the next call: %s", error)
        self._wake.set()

    def _answer(self, stamp: bytes, call: bytes) -> bytes:
        if stamp != self._stamp:
            self.retired.set()
            return b""
        self._last_call = time.monotonic()
        try:
            report = self._run(decode(call))
        except (EngineError, OSError) as error:
            if isinstance(error, SchemaChanged):
                self.retired.set()
            report = {"error": str(error), "is_callers_fault": isinstance(error, InputError)}
        return json.dumps(report).encode()

    def _run(self, call: object) -> dict[str, Any]:
        match call:
            case {"method": str(method), "params": dict(params)} if command := find_command(method, "rpc"):
                return invoke_with_caller(self._context, command, params).report(command.name)
        raise InputError("a call is an object with a known method and its params")
