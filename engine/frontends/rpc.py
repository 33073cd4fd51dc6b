"""JSON-RPC 2.0, one message a line: the one dispatch and the one error shape of every transport."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any

from engine.common.json_lines import bounded_lines, decode
from engine.errors import EngineError, InputError, InvalidArguments

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR, ENGINE_ERROR = -32603, -32000

Message = dict[str, Any]
Methods = Callable[[str, Message], object]  # runs a method with its params, and gives the result


class UnknownMethod(InputError):
    def __init__(self, method: str) -> None:
        super().__init__(f"unknown method {method!r:.60}")


def dispatch(request: object, methods: Methods) -> Message:
    """Runs a request and gives its reply, whatever goes wrong."""
    if not isinstance(request, dict):
        request = {}
    method, params = request.get("method"), request.get("params") or {}
    if not isinstance(method, str):
        return _error(request, INVALID_REQUEST, "a request is an object with a method")
    if not isinstance(params, dict):
        return _error(request, INVALID_PARAMS, "params must be an object")
    try:
        return {"jsonrpc": "2.0", "id": request.get("id"), "result": methods(method, params)}
    except UnknownMethod as error:
        return _error(request, UNKNOWN_METHOD, error)
    except (InvalidArguments, RecursionError) as error:
        return _error(request, INVALID_PARAMS, error)
    except (EngineError, OSError) as error:
        return _error(request, ENGINE_ERROR, error)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return _error(request, INTERNAL_ERROR, f"{type(error).__name__}: {error}")


def answer(message: object, run: Callable[[object], Message | None]) -> object:
    """Runs a request, or a batch of them in order, and gives what is to be sent back, if anything."""
    if isinstance(message, list) and message:
        return [reply for request in message if (reply := answer(request, run))]
    reply = run(message)
    return None if is_notification(message) else reply


def is_notification(message: object) -> bool:
    return isinstance(message, dict) and "method" in message and "id" not in message


def may_succeed_later(reply: Message) -> bool:
    """Whether a call failed through no fault of its own, such as on a full disk."""
    return reply.get("error", {}).get("code") in (ENGINE_ERROR, INTERNAL_ERROR)


def result_of(reply: Message) -> Any:
    if "error" in reply:
        raise (EngineError if may_succeed_later(reply) else InvalidArguments)(reply["error"]["message"])
    return reply["result"]


def messages_in(stream: IO[bytes], send: Callable[[object], None]) -> Iterator[Any]:
    """Reads until the input ends. A line that is not JSON gets its error, and the rest go on."""
    for line in filter(bytes.strip, bounded_lines(stream)):
        try:
            yield decode(line)
        except InputError as error:
            send(_error({}, PARSE_ERROR, error))


def write(stream: IO[bytes], message: object) -> None:
    if message:
        stream.write(json.dumps(message).encode() + b"\n")
        stream.flush()


def _error(request: Message, code: int, reason: object) -> Message:
    return {"jsonrpc": "2.0", "id": request.get("id"), "error": {"code": code, "message": str(reason)}}
