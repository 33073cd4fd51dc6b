"""`engine hook CLIENT`: the client's event on stdin, its answer on stdout, and always exit status 0."""

# ruff: noqa: PTH100, PTH110, PTH111, PTH116

import os
import sys
import time

from engine.clients.screening import screened
from engine.frontends.client import dumps, exchange, loads, start_engine

ANSWER_SECS, LINKED_SECS = 5.0, 0.9
_READ_IN_A_MOMENT = 50_000  # bytes
_ONLY_ANSWERED = ("PostToolUse", "PostToolUseFailure", "SubagentStart")


def run_hook(client: str, agent: str = "", workspace: str = "") -> None:
    try:
        text = sys.stdin.buffer.read().decode("utf-8", "replace").removeprefix("\ufeff")
        if client not in ("claude-code", "codex"):
            raise ValueError("name the client: claude-code or codex")
        if event := screened(loads(text)):
            given = {"client": client, "agent": agent, "workspace": workspace and os.path.abspath(workspace)}
            sys.stdout.write(_answer(event, {name: it for name, it in given.items() if it}))
            sys.stdout.flush()
    except Exception as error:
        print(f"moon-engine: no memory for this prompt: {error}", file=sys.stderr)


def _is_long(event: dict[str, object]) -> bool:
    transcript = str(event.get("transcript_path"))
    return os.path.exists(transcript) and os.stat(transcript).st_size > _READ_IN_A_MOMENT


def _answer(event: dict[str, object], caller: dict[str, str]) -> str:
    name = event["hook_event_name"]
    home = os.path.abspath(os.path.expanduser(os.environ.get("MOON_HOME") or "~/.moon"))
    params = {**caller, "at": time.time_ns() // 1_000_000, "event": dumps(event)}
    record = {"jsonrpc": "2.0", "method": "hook-record", "params": params}
    ask = {**record, "method": "hook-answer", "id": "answer"}
    if name in _ONLY_ANSWERED:
        calls = [ask]
    elif name in ("UserPromptSubmit", "SessionEnd") or (name != "SessionStart" and _is_long(event)):
        calls = [ask, record]  # the client is not kept waiting for the write lock, or for a long read
    else:
        calls = [{**record, "id": "record"}, ask]

    # A linked engine must log in once it has started, which would take longer than a prompt may wait.
    is_hurried = name != "SessionStart" and os.path.exists(f"{home}/link.json")
    waits_for_start, replies = not is_hurried and name != "SessionEnd", None
    try:
        replies = exchange(home, calls, LINKED_SECS if is_hurried else ANSWER_SECS, start=waits_for_start)
    finally:
        if replies is None and name not in _ONLY_ANSWERED:
            from engine.frontends.spool import keep_event  # slow to import, and seldom needed

            keep_event(home, record)
    if replies is None:
        if waits_for_start:
            raise OSError(f"the engine did not start; see {home}/logs/engine.log")
        if is_hurried:
            start_engine(home)
        return ""
    reply = replies[-1]
    if "error" in reply or not reply["result"]["ok"]:
        raise OSError(reply["error"]["message"] if "error" in reply else reply["result"]["issues"][0])
    return str(reply["result"]["data"]["answer"])
