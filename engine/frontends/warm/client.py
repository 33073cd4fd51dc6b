"""Reaches the warm engine, and starts one if asked to.

A hook runs this before every prompt. It therefore imports only what Python has loaded by the time it starts:
`socket`, `json` and `pathlib` together would cost more than the search.
"""

# ruff: noqa: PTH103, PTH110, PTH114, PTH115, PTH116

import _socket
import os
import sys
import time

SOCKET = "engine.sock"
START_SECS = 10.0  # it takes about one, but a busy machine should not cost the first packet
IS_SUPPORTED = hasattr(_socket, "AF_UNIX")


def build_stamp(home: str) -> str:
    """Describes this installation and the home's settings. An engine with another stamp makes way."""
    files = (__file__, f"{home}/moon.toml", f"{home}/.env")
    return " ".join([sys.prefix, *(str(os.stat(file).st_mtime_ns) for file in files if os.path.exists(file))])


def exchange(home: str, call: str, timeout: float | None, *, start: bool) -> str | None:
    """Sends a call, as JSON, and gives the report. None if no engine took it; OSError if one fell silent."""
    if not IS_SUPPORTED:
        return None
    request = os.fsencode(build_stamp(home)) + b"\n" + call.encode() + b"\n"
    reply = _send(home, request, timeout)
    if reply is not None or not start:
        return reply
    pid, deadline = _start_engine(home), time.monotonic() + START_SECS
    while reply is None and time.monotonic() < deadline:
        time.sleep(0.02)
        if pid and (ended := os.waitpid(pid, os.WNOHANG))[0]:
            if ended[1]:
                break  # it has failed, and engine.log says why
            pid = 0  # another was first
        reply = _send(home, request, timeout)
    return reply


def _send(home: str, request: bytes, timeout: float | None) -> str | None:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(timeout)
        path = f"{home}/{SOCKET}"
        try:
            if os.stat(path).st_uid != os.getuid():
                return None
            connection.connect(os.readlink(path) if os.path.islink(path) else path)
            connection.sendall(request)
        except (FileNotFoundError, ConnectionError):
            return None
        reply = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
    if not reply:
        raise ConnectionResetError("the engine ended before it answered")
    return None if reply == b"\n" else reply.decode()  # a bare line end: it is out of date, and has made way


def _start_engine(home: str) -> int:
    os.makedirs(f"{home}/logs", mode=0o700, exist_ok=True)
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-P", "-m", "engine", "serve", "--socket"],
        {**os.environ, "MOON_HOME": home},
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, f"{home}/logs/engine.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ],
        setsid=True,
    )
