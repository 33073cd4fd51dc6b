"""A real `engine serve` process, called as the plugin calls it."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.homes import environment

PROGRAM = (sys.executable, "-m", "engine")


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def call(self, method: str, **params: object) -> dict[str, Any]:
        """The `data` of a command's report. A failure ends the benchmark."""
        self._send({"id": 1, "method": method, "params": params})
        while "method" in (reply := json.loads(self._process.stdout.readline())):
            self._send({"id": reply["id"], "error": {"code": -32601, "message": "this host lends no model"}})
        if "error" in reply or not reply["result"]["ok"]:
            raise RuntimeError(f"{method} failed: {reply}")
        return reply["result"]["data"]

    def packet(self, prompt: str) -> str:
        return self.call("assemble", query=prompt, session_id="new")["packet"]

    def private_megabytes(self) -> float:
        """Resident memory that no file backs, as Linux reports it."""
        if sys.platform != "linux":
            return float("nan")
        status = Path(f"/proc/{self._process.pid}/status").read_text(encoding="utf-8")
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) * 1024 / 1e6

    def _send(self, message: dict[str, object]) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()


@contextmanager
def serving(home: Path, *flags: str) -> Iterator[Server]:
    command = [*PROGRAM, "serve", *flags]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(home)
    ) as process:
        yield Server(process)
