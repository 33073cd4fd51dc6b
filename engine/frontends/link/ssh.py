"""The engine on another machine, reached by the system's `ssh`, so that the person's own keys apply."""

import itertools
import json
import os
import shlex
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from engine.commands.registry import command_named
from engine.common.report import Result
from engine.errors import EngineError
from engine.frontends import rpc
from engine.frontends.calls import as_result
from engine.settings import Link, Settings
from engine.store.migrations import latest_version
from engine.version import VERSION

GREETING_SECS = 20  # to log in, and for the engine there to start
_PING_SECS = 5
_OPTIONS = (
    "BatchMode=yes",  # nobody is there to type a password
    "ConnectTimeout=10",
    "ServerAliveInterval=10",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
)
_NOT_FOUND, _SSH_FAILED = 127, 255

# These run there in `sh`, with the engine's command as "$@". A command over SSH has a bare PATH.
_PATH = 'PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"'
_SCRATCH = """dir=$(mktemp -d) || exit; trap 'rm -rf "$dir"' EXIT; trap 'exit 1' HUP PIPE TERM"""
_SERVE = 'exec "$@" serve'
_MERGE = f'{_SCRATCH}; cat >"$dir/bundle.zip" && "$@" "$dir/bundle.zip"'
_COPY = f'{_SCRATCH}; "$@" backup --all --to "$dir/bundle.zip" >&2 && cat "$dir/bundle.zip"'


def identity(settings: Settings) -> rpc.Message:
    """What an engine says of itself when it is greeted."""
    home = f"{socket.gethostname()}:{settings.home.resolve()}"
    return {"version": VERSION, "format": latest_version(), "home": home, "is_linked": bool(settings.link)}


class Connection:
    """One `engine serve` at the other end. Nothing here waits for longer than it is told to."""

    def __init__(self, link: Link, settings: Settings) -> None:
        self.link, self.wishes = link, settings.wishes
        self.started_at = time.monotonic()
        self.failure: EngineError | None = None
        self._own = identity(settings)
        self._ids = itertools.count()
        self._awaited: dict[int, Future[rpc.Message]] = {}
        self._writer = ThreadPoolExecutor(1, "link")  # a host that hangs stops reading
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  # `_read` closes it
        self._process = _start(link, _SERVE, [], stderr=self._errors)
        self._hello = {"method": "hello", "params": {"linked": self.wishes}}
        self._greeting = self._send(self._hello)
        threading.Thread(target=self._read, name="link", daemon=True).start()

    def check(self, wait_secs: float = GREETING_SECS) -> None:
        """Raises the reason why the other end cannot be used, if there is one."""
        if not self._greeting.done() and time.monotonic() - self.started_at > GREETING_SECS:
            self.close(f"{self.link.host} does not answer")
        theirs = self._awaiting(self._greeting, wait_secs).get("result", {})
        host, own = self.link.host, self._own
        if (theirs.get("version"), theirs.get("format")) != (own["version"], own["format"]):
            version = _described(theirs) if theirs else "an earlier moon-engine"
            self.close(f"{host} has {version}, and this machine {_described(own)}; `engine update` the older")
        elif theirs["home"] == own["home"]:
            self.close(f"{host} is this machine, and its memory is this one")
        elif theirs["is_linked"]:
            self.close(f"{host} is linked to another machine itself; link to that one")
        if self.failure:
            raise self.failure

    def ping(self) -> None:
        """Tells a host that hangs from a command that takes long."""
        self.check()
        try:
            self.call(self._hello, _PING_SECS)
        except EngineError as error:
            self.close(str(error))
            raise

    def call(self, call: rpc.Message, wait_secs: float) -> rpc.Message:
        deadline = time.monotonic() + wait_secs
        self.check(min(wait_secs, GREETING_SECS))
        return self._awaiting(self._send(call), deadline - time.monotonic())

    def close(self, why: str = "the connection was closed") -> None:
        self.failure = self.failure or EngineError(why)
        self._process.kill()
        self._writer.shutdown(wait=False, cancel_futures=True)
        while self._awaited:
            with suppress(KeyError):  # its reply has just come
                self._awaited.popitem()[1].set_exception(self.failure)

    def _send(self, call: rpc.Message) -> Future[rpc.Message]:
        number, requests = next(self._ids), self._process.stdin
        assert requests
        reply = self._awaited[number] = Future()
        try:
            self._writer.submit(rpc.write, requests, {"jsonrpc": "2.0", **call, "id": number})
        except RuntimeError:  # it is closed
            self.close()
        return reply

    def _awaiting(self, reply: Future[rpc.Message], wait_secs: float) -> rpc.Message:
        try:
            return reply.result(max(wait_secs, 0))
        except TimeoutError:
            raise EngineError(f"{self.link.host} did not answer in time") from None

    def _read(self) -> None:
        with self._errors, suppress(BrokenPipeError), self._process as process:
            for line in process.stdout or ():
                with suppress(ValueError, TypeError, KeyError):  # a login script may print anything
                    reply = json.loads(line)
                    self._awaited.pop(reply["id"]).set_result(reply)
            self.close(_failure(self.link, process.wait(), self._errors))


def merge_there(link: Link, bundle: Path, *, dry_run: bool) -> Result:
    """Runs `engine import` there."""
    with bundle.open("rb") as content, tempfile.TemporaryFile() as errors:
        words = ["--json", "import", *["--dry-run"] * dry_run]
        with _start(link, _MERGE, words, stdin=content, stderr=errors) as process:
            printed = process.communicate()[0]
        try:
            report = dict(json.loads(printed.splitlines()[-1]))
        except (ValueError, IndexError):
            raise EngineError(f"{_failure(link, process.returncode, errors)}. Run this again") from None
    return as_result(command_named("import"), {"result": report})


def copy_from(link: Link, bundle: Path) -> None:
    with bundle.open("wb") as output, tempfile.TemporaryFile() as errors:
        if status := _start(link, _COPY, [], stdin=subprocess.DEVNULL, stdout=output, stderr=errors).wait():
            raise EngineError(_failure(link, status, errors))


def _start(link: Link, script: str, words: Sequence[str], **streams: Any) -> subprocess.Popen[bytes]:
    """`ssh` hands its command to a shell, so every word of it is quoted."""
    home = 'export MOON_HOME="$0"; ' if link.home else ""
    engine = link.engine.replace("~/", "./", 1) if link.engine.startswith("~/") else link.engine
    remote = shlex.join(["sh", "-c", f"{_PATH}; {home}{script}", link.home or "sh", engine, *words])
    try:
        return subprocess.Popen(
            ["ssh", "-T", *(f"-o{option}" for option in _OPTIONS), "--", link.host, remote],
            env={**os.environ, "SSH_ASKPASS_REQUIRE": "never"},
            start_new_session=True,  # without a terminal, a jump host cannot ask for a password either
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **streams},
        )
    except OSError as error:
        raise EngineError(f"cannot run ssh: {error.strerror}. Install OpenSSH's client") from None


def _failure(link: Link, status: int, errors: IO[bytes]) -> str:
    errors.seek(0)
    said = errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2][-300:].rstrip(".")
    if status == _NOT_FOUND:
        return f"{link.host} has no `{link.engine}`. Install moon-engine there, or name it with --engine"
    if status != _SSH_FAILED:
        return f"the engine on {link.host} ended: {said or f'exit status {status}'}"
    needs_person = "Permission denied" in said or "Host key" in said
    hint = f". `ssh {link.host}` must work without asking anything, as it does with a key" * needs_person
    return f"cannot reach {link.host}: {said or 'the connection was lost'}{hint}"


def _described(engine: rpc.Message) -> str:
    return f"moon-engine {engine['version']} (format {engine['format']})"
