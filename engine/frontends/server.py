"""An engine that stays up. It answers JSON-RPC on stdio or on the home's socket, and maintains the memory."""

import logging
import os
import re
import signal
import socket
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from engine.commands.registry import find_command
from engine.common.files import version_of
from engine.context import Context
from engine.errors import EngineError, InputError, ProviderError, SchemaChanged
from engine.frontends import rpc
from engine.frontends.calls import run_call
from engine.frontends.client import IS_SUPPORTED, SOCKET
from engine.frontends.link.ssh import identity
from engine.frontends.link.uplink import Uplink
from engine.frontends.spool import deliver_spool, keep_event
from engine.index.vectors import model_in_use
from engine.maintenance.cycle import Cycle
from engine.maintenance.resident import Kind, residing
from engine.maintenance.runner import maintain
from engine.settings import WISHES
from engine.setup.programs import version_in
from engine.version import VERSION

_WORKERS = 32  # enough that calls waiting for a lock or a model never hold up a packet
_HOST_CODE = re.compile(r"[A-Z0-9_]{1,60}")  # such as LLM_COMPLETION_TIMEOUT; free text might quote a key
_LONGEST_SOCKET_PATH = 100  # in bytes; macOS allows 104
_POLL_SECS = 0.2
_STANDBY_SECS = 2

Send = Callable[[object], None]

log = logging.getLogger(__name__)


class Server:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._contexts = {(context.settings.environ.get("MOON_CONFIG_PATH", ""), ""): context}
        self._upkeep: threading.Thread | None = None
        self._in_order = ThreadPoolExecutor(1, "rpc-writes")
        self._at_once = ThreadPoolExecutor(_WORKERS, "rpc")
        self._awaited: dict[str, Future[rpc.Message]] = {}
        self._stop = threading.Event()
        self._wake = threading.Event()  # set to have new passages embedded
        self._installed = version_of(Path(__file__))  # which an upgrade or a removal changes
        self._is_outdated = False
        self._last_call = time.monotonic()
        self._failure: EngineError | None = None

    def serve_stdio(self, requests: IO[bytes], replies: IO[bytes], *, is_gateway: bool) -> None:
        """Returns once the input has ended and every request has its reply."""
        send = _sender(replies)
        if is_gateway:
            self._context.runtime.call_host = partial(self._call_host, send)

        def read() -> None:
            self._read(requests, send)
            self._stop.set()

        with self._running(maintains=is_gateway):
            _in_background(read)
            while is_gateway and not self._stop.is_set() and not self._is_outdated:
                self._share()
            self._stop.wait()

    def serve_socket(self, kind: Kind) -> None:
        """Returns once it is stopped or out of date, or if a client started it, idle."""
        if threading.current_thread() is threading.main_thread():
            for ending in (signal.SIGTERM, signal.SIGINT):
                signal.signal(ending, lambda *_: self._stop.set())
        with residing(self._context.settings.home, kind) as card, self._running(maintains=True):
            self._listen(card, until_idle=kind == "client")
        if self._is_outdated and kind == "daemon":  # a failure, so that its service starts it again
            raise EngineError("the daemon has made way for a newer version; see `engine restart`")

    def _share(self) -> None:
        """Has the gateway's engine answer the clients too, so that the model is loaded only once."""
        try:
            with residing(self._context.settings.home, "gateway") as card:
                self._listen(card, until_idle=False)
        except InputError:
            pass  # a daemon or another gateway does, for now
        except (EngineError, OSError) as error:
            log.warning("coding clients cannot share this engine: %s", error)
            self._is_outdated = True
        self._stop.wait(_STANDBY_SECS)

    @contextmanager
    def _running(self, *, maintains: bool) -> Iterator[None]:
        context = self._context
        context.runtime.serving = True
        context.runtime.relay = uplink = Uplink(context.runtime)
        _in_background(partial(uplink.keep_up, self._stop))
        if not context.settings.link:
            # Opens the file, which may fail with a reason, and loads the model before a prompt needs it.
            context.embedder.start("", model_in_use(context.store))
        self._in_order.submit(deliver_spool, context)
        self._upkeep = _in_background(self._maintain) if maintains else None
        try:
            yield
        finally:
            self._stop.set()
            self._wake.set()
            for answer in list(self._awaited.values()):
                answer.cancel()
            if context.settings.link:
                uplink.close()  # or calls that wait for a host that hangs would hold up the end
            self._at_once.shutdown()
            self._in_order.shutdown()
            uplink.close()
            if self._upkeep:  # it may be in a download; each of its steps is safe to cut short
                self._upkeep.join(timeout=5)
        if self._failure:
            raise self._failure

    def _maintain(self) -> None:
        try:
            maintain(Cycle(self._context, self._stop), self._wake)
        except SchemaChanged as error:
            self._failure = error
            self._stop.set()

    def _listen(self, card: Path, *, until_idle: bool) -> None:
        """Answers the socket for as long as its card, which names it as the home's engine, is there."""
        address = card.with_name(SOCKET)
        with _listening(address) as listener:
            while card.exists() and not (self._stop.is_set() or self._is_outdated):
                settings, idle_secs = self._context.settings, time.monotonic() - self._last_call
                if until_idle and idle_secs > settings.clients.idle_secs and not settings.link:
                    return
                if not listener:
                    self._stop.wait(_POLL_SECS)
                elif not address.exists():
                    return
                else:
                    with suppress(TimeoutError):
                        _in_background(partial(self._converse, listener.accept()[0]))

    def _converse(self, connection: socket.socket) -> None:
        requests, replies = connection.makefile("rb"), connection.makefile("wb")
        with suppress(OSError), connection, requests, replies:
            self._read(requests, _sender(replies))

    def _read(self, requests: IO[bytes], send: Send) -> None:
        context = self._context
        with suppress(RuntimeError):  # the workers take no more, since the engine is ending
            for message in rpc.messages_in(requests, send):
                self._last_call = time.monotonic()
                match message:
                    case {"method": "hello", "params": dict(caller)}:
                        if self._makes_way_for(caller):
                            return
                        send(greeting := rpc.dispatch(message, self._greet))
                        if "error" in greeting:
                            return
                        context = self._context_for(caller)
                    case {"id": str(own_id)} if own_id.startswith("engine-") and "method" not in message:
                        with suppress(Exception):  # answered twice, or after we stopped waiting
                            self._awaited[own_id].set_result(message)
                    case _ if _is_ordered(message):
                        self._in_order.submit(self._reply, send, message, partial(self._write, context))
                    case _:
                        self._at_once.submit(self._reply, send, message, partial(self._run, context))

    def _makes_way_for(self, caller: rpc.Message) -> bool:
        """It serves any other installation that is not newer, so two that share a home never take turns."""
        is_newer = version_in(str(caller.get("version"))) > version_in(VERSION)
        self._is_outdated |= is_newer or version_of(Path(__file__)) != self._installed
        return self._is_outdated or self._stop.is_set()

    def _greet(self, _method: str, caller: rpc.Message) -> rpc.Message:
        if "linked" in caller:  # its turns must be embedded, whether or not a gateway runs here
            self._upkeep = self._upkeep or _in_background(self._maintain)
        return identity(self._context_for(caller).settings)

    def _context_for(self, caller: rpc.Message) -> Context:
        """Each caller has the settings that it would have in a process of its own."""
        own_config = self._context.settings.environ.get("MOON_CONFIG_PATH", "")
        config, wishes = key = caller.get("config", own_config), caller.get("linked", "")
        if key not in self._contexts:
            runtime = self._context.runtime.with_variables({"MOON_CONFIG_PATH": config, WISHES: wishes})
            self._contexts[key] = Context(runtime, self._context.caller)
        return self._contexts[key]

    def _reply(self, send: Send, message: object, run: Callable[[object], rpc.Message | None]) -> None:
        send(rpc.answer(message, run))
        if self._failure:
            self._stop.set()

    def _run(self, context: Context, request: object) -> rpc.Message | None:
        if not _is_ordered(request):
            return rpc.dispatch(request, partial(self._call, context))
        written = self._in_order.submit(self._write, context, request)
        return None if rpc.is_notification(request) else written.result()

    def _write(self, context: Context, request: Any) -> rpc.Message:
        """Runs a write after those in the spool. A hook does not send again, so its failures wait there."""
        deliver_spool(context)
        reply = rpc.dispatch(request, partial(self._call, context))
        if request["method"] == "hook-record" and rpc.may_succeed_later(reply):
            log.warning("a turn waits in the spool: %s", reply["error"]["message"])
            with suppress(OSError):  # the client's transcript still has it
                keep_event(context.settings.home, request)
        self._wake.set()
        return reply

    def _call(self, context: Context, method: str, params: rpc.Message) -> object:
        try:
            return run_call(context, method, params)
        except SchemaChanged as error:
            self._failure = error
            raise

    def _call_host(self, send: Send, method: str, params: rpc.Message, wait_secs: float) -> rpc.Message:
        own_id = f"engine-{uuid.uuid4().hex}"
        answer = self._awaited[own_id] = Future()
        try:
            send({"jsonrpc": "2.0", "id": own_id, "method": method, "params": params})
            reply = answer.result(0 if self._stop.is_set() else wait_secs)
        except Exception:
            raise ProviderError(f"the host did not answer {method} in time") from None
        finally:
            del self._awaited[own_id]
        match reply:
            case {"result": dict(result)}:
                return result
            case {"error": {"data": {"code": str(code)}}} if _HOST_CODE.fullmatch(code):
                raise ProviderError(f"the host refused {method} ({code})")
        raise ProviderError(f"the host refused {method}")


@contextmanager
def _listening(path: Path) -> Iterator[socket.socket | None]:
    """Gives None on a system without Unix sockets."""
    if not IS_SUPPORTED:
        yield None
        return
    with ExitStack() as stack:
        path.unlink(missing_ok=True)
        address = path
        if len(os.fsencode(path.resolve())) > _LONGEST_SOCKET_PATH:
            address = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="moon-")), SOCKET)
            path.symlink_to(address)
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        stack.callback(path.unlink, missing_ok=True)
        listener.bind(str(address.resolve()))
        address.chmod(0o600)  # before it listens, so nobody can have connected
        listener.listen(128)
        listener.settimeout(_POLL_SECS)
        yield listener


def _sender(replies: IO[bytes]) -> Send:
    turn = threading.Lock()

    def send(message: object) -> None:
        with turn, suppress(OSError, ValueError):  # the caller has gone
            rpc.write(replies, message)

    return send


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _is_ordered(message: object) -> bool:
    method = message.get("method") if isinstance(message, dict) else None
    command = isinstance(method, str) and find_command(method, "rpc")
    return bool(command and command.ordered)
