"""`engine hook CLIENT`: the client's event on stdin, its answer on stdout, and always exit status 0.

The event goes to the spool first, so a turn is recorded sooner or later even if no engine answers now.
Like `client`, this keeps clear of imports, and so writes and reads its little JSON by hand.
"""

# ruff: noqa: PTH100, PTH103, PTH104, PTH111, PTH123

import os
import sys
import time
from _json import encode_basestring_ascii as quoted
from _json import scanstring

from engine.frontends.warm.client import exchange

ANSWER_SECS = 5.0
_ANSWER = '"answer": "'  # quotes within a value are escaped, so only the key can match


def run_hook(client: str, agent: str = "", workspace: str = "") -> None:
    try:
        _forward({"client": client, "agent": agent, "workspace": workspace and os.path.abspath(workspace)})
    except Exception as error:
        print(f"moon-engine: no memory for this prompt: {error}", file=sys.stderr)


def _forward(fields: dict[str, str]) -> None:
    event = sys.stdin.buffer.read().decode("utf-8", "replace")
    if fields["client"] not in ("claude-code", "codex"):
        raise ValueError("name the client: claude-code or codex")
    home = os.path.abspath(os.path.expanduser(os.environ.get("MOON_HOME") or "~/.moon"))
    now = time.time_ns() // 1_000_000
    params = "".join(f'"{name}": {quoted(value)}, ' for name, value in fields.items() if value)
    params = f'{{{params}"at": {now}, "event": {quoted(event)}}}'
    try:
        _spool(home, now, f'{{"method": "hook-record", "params": {params}}}')
    except OSError as error:  # a full disk, say, on which memory can still be read
        print(f"moon-engine: this turn is not recorded: {error}", file=sys.stderr)
    report = exchange(home, f'{{"method": "hook-answer", "params": {params}}}', ANSWER_SECS, start=True)
    if report is None:
        raise OSError(f"the engine did not start; see {home}/logs/engine.log")
    if _ANSWER not in report:
        raise OSError(report)
    sys.stdout.write(scanstring(report, report.index(_ANSWER) + len(_ANSWER))[0])
    sys.stdout.flush()


def _spool(home: str, now: int, call: str) -> None:
    for folder in (home, f"{home}/spool"):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    name = f"{home}/spool/{now}-{os.getpid()}"
    with open(os.open(f"{name}.tmp", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(call.encode())
    os.rename(f"{name}.tmp", f"{name}.json")
