"""Reaches the warm engine through its socket, and starts one if asked to.

A hook runs this before every prompt. Importing `json` and `socket` takes as long as starting Python, and
either alone more than half as long, so their C modules are used bare.
"""

# ruff: noqa: PTH100, PTH103, PTH111, PTH116, PTH120

import _json
import _socket
import os
import sys
import time

from engine.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

SOCKET = "engine.sock"
START_SECS = 10.0  # it takes about one, but a busy machine should not cost the first packet
IS_SUPPORTED = hasattr(_socket, "AF_UNIX")


class _Parsing:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def loads(text: str) -> "Any":
    try:
        return _json.make_scanner(_Parsing)(text.strip(), 0)[0]  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # its own error's class is in `json`
        raise ValueError("not JSON") from None


def dumps(value: object) -> str:
    encode = _json.make_encoder(None, str, _json.encode_basestring_ascii, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))


def exchange(home: str, message: object, timeout: float | None = None, *, start: bool) -> "Any":
    """Gives the reply to a request or a batch. None if no engine took it, OSError if one fell silent."""
    reply = _send(home, message, timeout) if IS_SUPPORTED else None
    if reply is not None or not (start and IS_SUPPORTED):
        return reply
    pid, deadline = start_engine(home), time.monotonic() + START_SECS
    while reply is None and time.monotonic() < deadline:
        time.sleep(0.02)
        if pid and (ended := os.waitpid(pid, os.WNOHANG))[0]:
            if ended[1]:
                break  # it has failed, and its log says why
            pid = 0  # another was first
        reply = _send(home, message, timeout)
    return reply


def _send(home: str, message: object, timeout: float | None) -> "Any":
    config = os.environ.get("MOON_CONFIG_PATH", "")
    caller = {"version": VERSION, "config": config and os.path.abspath(os.path.expanduser(config))}
    hello = {"jsonrpc": "2.0", "id": 0, "method": "hello", "params": caller}
    path, connection = f"{home}/{SOCKET}", _socket.socket(_socket.AF_UNIX)
    replies, greeting = _lines(connection), ""
    try:
        connection.settimeout(timeout)
        if os.stat(path).st_uid == os.getuid():
            connection.connect(os.path.realpath(path))
            connection.sendall(f"{dumps(hello)}\n{dumps(message)}\n".encode())
            greeting = next(replies, "")
        if not greeting:  # it is another user's, or is out of date and makes way
            return None
        if error := loads(greeting).get("error"):
            raise OSError(error["message"])
        if not (reply := next(replies, "")):
            raise ConnectionResetError("the engine ended before it answered")
        return loads(reply)
    except (FileNotFoundError, ConnectionError):
        if greeting:
            raise
        return None
    finally:
        connection.close()


def _lines(connection: _socket.socket) -> "Iterator[str]":
    rest = b""
    while received := connection.recv(1 << 20):
        *lines, rest = (rest + received).split(b"\n")
        yield from map(bytes.decode, lines)


def start_engine(home: str, kind: str = "client", log: str = "", *global_flags: str) -> int:
    """Starts an engine that outlives this process, and gives its pid."""
    log = log or f"{home}/logs/engine.log"
    for folder in (home, os.path.dirname(log)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.posix_spawn(
        sys.executable,
        # -E and -P: a project's own `engine` package must never be taken for this one.
        [sys.executable, "-E", "-P", "-m", "engine", *global_flags, "serve", "--as", kind],
        {**os.environ, "MOON_HOME": home},
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ],
        setsid=True,
    )
