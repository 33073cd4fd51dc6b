"""Calls that wait in the home's spool/ until an engine can run them. None holds what may not be stored."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from engine.chats.withholding import fit_to_keep
from engine.common.files import is_draft, write_atomically
from engine.common.json_lines import decode
from engine.common.report import Finding
from engine.context import Caller, Context
from engine.errors import InputError
from engine.frontends import rpc
from engine.frontends.calls import run_call
from engine.store.ledger import may_be_paused
from engine.text.redact import redact

SPOOL = "spool"
_WRITING_SECS = 10  # a draft that is older has lost its writer
_NO_WORDS = ("hook_event_name", "session_id", "cwd", "transcript_path", "source", "reason")
_IDS = ("prompt_id", "turn_id", "agent_id")


def waiting_calls(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"))


def keep(folder: Path, call: rpc.Message) -> None:
    """Takes a call whose words are fit to store."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    content = json.dumps({"method": call["method"], "params": call["params"]})
    write_atomically(folder / f"{time.time_ns()}-{os.getpid()}.json", content.encode())


def keep_event(home: Path | str, call: rpc.Message) -> None:
    """Spools a hook's call, with no more of its words than may be stored."""
    event = _fit_to_keep(Path(home), json.loads(call["params"]["event"]))
    keep(Path(home, SPOOL), call | {"params": call["params"] | {"event": json.dumps(event)}})


def _fit_to_keep(home: Path, event: dict[str, Any]) -> dict[str, Any]:
    """The client's transcript has the words. Only without one are they kept here, redacted."""
    kept = {name: event[name] for name in (*_NO_WORDS, *_IDS) if name in event}
    if Path(event.get("transcript_path") or "").is_file() or _may_be_kept_out(home, event):
        return kept
    if prompt := event.get("prompt"):
        kept["prompt"] = "".join(fit_to_keep([{"role": "user", "content": prompt}])[0]["content"])
        kept["is_whole"] = kept["prompt"] == prompt
    elif (reply := event.get("last_assistant_message")) and _prompt_is_whole(home, event.get("session_id")):
        kept["last_assistant_message"] = redact(reply)
    return kept


def _may_be_kept_out(home: Path, event: dict[str, Any]) -> bool:
    """Errs on the safe side, since the settings or the database may be why no engine is running."""
    config = Path(os.environ.get("MOON_CONFIG_PATH") or home / "moon.toml").expanduser()
    excludes_some = config.is_file() and b"excluded_" in config.read_bytes()
    return excludes_some or may_be_paused(home, str(event.get("session_id")))


def _prompt_is_whole(home: Path, session_id: object) -> bool:
    """Whether a session's last prompt waits here with nothing taken out, which its reply might repeat."""
    for file in reversed(waiting_calls(home / SPOOL)):
        with suppress(OSError, ValueError, KeyError):
            event = json.loads(json.loads(file.read_bytes())["params"]["event"])
            if event["session_id"] == session_id:
                return bool(event.get("is_whole"))
    return False


def deliver(folder: Path, run: Callable[[Any], rpc.Message]) -> list[Path]:
    """Runs the waiting calls, oldest first, and drops those that can never run. Gives those still waiting."""
    for file in sorted(folder.glob("*.*")):
        with suppress(FileNotFoundError):  # another process has just delivered it
            if is_draft(file) and time.time() - file.stat().st_mtime < _WRITING_SECS:
                continue
            try:
                reply = run(decode(file.read_bytes())) if file.suffix == ".json" else {}
            except InputError:  # it is no call
                reply = {}
            if not rpc.may_succeed_later(reply):
                file.unlink()
            elif reply["error"]["code"] == rpc.ENGINE_ERROR:  # the next would too, and must come after
                break
    return waiting_calls(folder)


def deliver_spool(context: Context) -> list[Path]:
    methods = partial(run_call, Context(context.runtime, Caller()))
    return deliver(context.settings.home / SPOOL, partial(rpc.dispatch, methods=methods))


def spool_checks(context: Context) -> Iterator[Finding]:
    if waiting := len(waiting_calls(context.settings.home / SPOOL)):
        yield Finding("spool", "note", f"calls waiting for an engine: {waiting}", "engine watch --once")
