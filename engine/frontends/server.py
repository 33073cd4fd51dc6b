"""`engine serve`: JSON-RPC 2.0 on stdio, one object a line.

A method is a command, and its result is the report.
"""

import itertools
import json
import logging
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from engine.commands.registry import Command, find_command, invoke_with_caller
from engine.common.json_lines import bounded_lines, decode
from engine.common.report import Result
from engine.context import Context
from engine.errors import EngineError, InputError, InvalidArguments, ProviderError, SchemaChanged
from engine.index.vectors import model_in_use
from engine.maintenance.cycle import run_lane

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR, ENGINE_ERROR = -32603, -32000

_WORKERS = 32  # enough that calls waiting for a lock or a model never hold up a packet
_HOST_CODE = re.compile(r"[A-Z0-9_]{1,60}")  # such as LLM_COMPLETION_TIMEOUT; free text might quote a key

log = logging.getLogger(__name__)


class Server:
    def __init__(self, context: Context, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._context = context
        self._requests = requests
        self._replies = replies
        self._sending = threading.Lock()
        self._in_order = ThreadPoolExecutor(1, "rpc-writes")
        self._at_once = ThreadPoolExecutor(_WORKERS, "rpc")
        self._own_ids = (f"engine-{number}" for number in itertools.count(1))
        self._awaited: dict[str, Future[dict[str, Any]]] = {}
        self._stop = threading.Event()
        self.wake = threading.Event()  # set to have new passages embedded
        self._failure: EngineError | None = None

    def run(self, *, maintain: bool = False) -> None:
        """Returns once the input has ended and every request has its reply."""
        runtime = self._context.runtime
        runtime.serving = True
        runtime.call_host = self._call_host if maintain else None
        # Opens the file, which may fail with a reason, and loads the model before a prompt needs it.
        runtime.embedder.start("", model_in_use(runtime.store))
        threading.Thread(target=self._read, name="rpc-reader", daemon=True).start()
        lane = threading.Thread(target=self._maintain, name="maintenance", daemon=True)
        if maintain:
            lane.start()
        self._stop.wait()
        self.wake.set()
        for answer in list(self._awaited.values()):
            answer.cancel()
        self._in_order.shutdown()
        self._at_once.shutdown()
        if maintain:
            lane.join(timeout=5)  # it may be in a download; each of its steps is safe to cut short
        if self._failure:
            raise self._failure

    def _maintain(self) -> None:
        run_lane(self._context, self._stop, self.wake, "gateway")

    def _read(self) -> None:
        try:
            for line in bounded_lines(self._requests):
                if self._stop.is_set():
                    break
                if line.strip():
                    self._accept(line)
        finally:
            self._stop.set()

    def _accept(self, line: bytes) -> None:
        try:
            message = decode(line)
        except InputError as error:
            self._send({"id": None, **_error(PARSE_ERROR, error)})
            return
        match message:
            case {"method": str(method)} if command := find_command(method, "rpc"):
                workers = self._in_order if command.ordered else self._at_once
                workers.submit(self._answer, command, message)
            case {"method": str(method)}:
                self._reply(message, _error(UNKNOWN_METHOD, f"unknown method {method!r:.60}"))
            case {"id": str(own_id)} if own_id.startswith("engine-"):
                if answer := self._awaited.get(own_id):
                    with suppress(Exception):  # answered twice, or after we stopped waiting
                        answer.set_result(message)
            case _:
                request_id = message.get("id") if isinstance(message, dict) else None
                self._send(
                    {"id": request_id, **_error(INVALID_REQUEST, "a request is an object with a method")}
                )

    def _answer(self, command: Command, request: dict[str, Any]) -> None:
        try:
            outcome = self._outcome(command, request.get("params") or {})
        except EngineError as error:
            outcome = _error(ENGINE_ERROR, error)
            if isinstance(error, SchemaChanged):
                self._failure = error
        except Exception as error:
            log.exception("%s failed", command.name)
            outcome = _error(INTERNAL_ERROR, f"{type(error).__name__}: {error}")
        self._reply(request, outcome)
        if self._failure:
            self._stop.set()
        elif command.ordered:
            self.wake.set()

    def _outcome(self, command: Command, params: object) -> dict[str, Any]:
        if not isinstance(params, dict):
            return _error(INVALID_PARAMS, "params must be an object")
        try:
            result = invoke_with_caller(self._context, command, params)
        except InvalidArguments as error:
            return _error(INVALID_PARAMS, error)
        except InputError as error:
            result = Result(issues=[str(error)])
        return {"result": result.report(command.name)}

    def _call_host(self, method: str, params: dict[str, Any], wait_secs: float) -> dict[str, Any]:
        with self._sending:
            own_id = next(self._own_ids)
        answer = self._awaited[own_id] = Future()
        try:
            self._send({"id": own_id, "method": method, "params": params})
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

    def _reply(self, request: dict[str, Any], outcome: dict[str, Any]) -> None:
        if "id" in request:  # a notification gets none
            self._send({"id": request["id"], **outcome})

    def _send(self, message: dict[str, Any]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        with self._sending, suppress(BrokenPipeError):  # the client has gone, and its input ends next
            self._replies.write(line)
            self._replies.flush()


def _error(code: int, reason: object) -> dict[str, Any]:
    return {"error": {"code": code, "message": str(reason)}}
