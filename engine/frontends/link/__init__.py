"""Using the memory on another machine: which commands go there, and how."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from engine.api import Engine
from engine.clients.projects import callers_place, in_project
from engine.clients.recording import is_excluded
from engine.commands.registry import Command, command_named
from engine.common import tool_names
from engine.common.report import Finding, Result, counted
from engine.context import Caller, Context
from engine.errors import EngineError, InputError
from engine.forget.erase.journal import finish_on_opening, take_in
from engine.frontends.calls import as_call, as_result
from engine.frontends.client import exchange
from engine.frontends.link.ssh import merge_there
from engine.frontends.link.uplink import queued_calls
from engine.frontends.spool import spool_checks
from engine.imports.importing import HistoryImported
from engine.notes.folder import set_workspace_of
from engine.settings import LINK_FILE, Link
from engine.setup.backup.bundle import is_bundle, scratch_in, write_bundle
from engine.setup.checks import event_checks, hook_checks
from engine.store import ledger

HOOK_SECS = 0.7  # of the second that a prompt may wait, what is left once the hook has started
_COMMAND_SECS = 600

# A command of the command line's alone runs here, as `connect` does, except for these.
_ONLY_THERE = ("folder add", "folder remove", "install", "restore", "sql")

_PAUSE = re.compile(r"\s*/?memory\s+(?:pause|resume)\W*", re.IGNORECASE)
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)  # of the hook that is running


def invoke_linked(context: Context, link: Link, command: Command, arguments: dict[str, Any]) -> Result | None:
    """Runs a command as a linked machine does. None if that is as any machine does."""
    if command.name.startswith("hook-"):
        token = _deadline.set(time.monotonic() + HOOK_SECS)
        try:
            return command.function(context, **arguments)
        finally:
            _deadline.reset(token)
    if command.name == "import":
        return _import(context, link, **arguments)
    if command.name in _ONLY_THERE:
        raise InputError(f"the memory is on {link.host}; run `engine {command.name}` there")
    if command.local or command.only == "cli":
        return None
    if any(isinstance(value, Path) for value in arguments.values()):
        raise InputError(f"the memory is on {link.host}, which cannot read files here; run this there")
    if command.name in ("status", "health") and not context.runtime.relay:
        return _with_local_checks(context, link, command)
    result = _there(context, command, arguments)
    if context.runtime.relay:
        _note_pauses(context, command, arguments)
        if command.name == "forget" or arguments.get("name") == tool_names.FORGET:
            follow_forgets(context)
    return result


def follow_forgets(context: Context) -> None:
    """What has been forgotten there since the link was made is erased from this machine's own memory too."""
    owner, home = Context(context.runtime, Caller()), context.settings.home
    with suppress(EngineError):  # the next forget, or `unlink`, asks again
        made = _there(owner, command_named("tombstones"), {"since": (home / LINK_FILE).stat().st_mtime})
        take_in(home, {name: text.encode() for name, text in getattr(made, "files", {}).items()}, as_new=True)
        if context.settings.database.exists():
            set_workspace_of(owner.agent, owner.notes)  # which the other machine's tombstones mean
            finish_on_opening(context.store, context.settings)


def _note_pauses(context: Context, command: Command, arguments: dict[str, Any]) -> None:
    """Pauses hold on this machine too, for the times when the other is away."""
    typed = [each for each in arguments.get("messages") or () if _PAUSE.fullmatch(str(each.get("content")))]
    if typed:
        command.function(in_project(context), **arguments | {"messages": typed})
    elif command.name in ("pause", "resume"):
        command.function(in_project(context), **arguments)


def _there(context: Context, command: Command, arguments: Mapping[str, object]) -> Result:
    home, call = context.settings.home, as_call(context, command, arguments)
    call["params"].pop("workspace", None)  # a folder of this machine's
    if not (relay := context.runtime.relay):
        reply = exchange(str(home), call, start=True)
        if reply is None:
            raise EngineError(f"the engine did not start; see {home}/logs/engine.log")
        return as_result(command, reply)
    deadline = _deadline.get()
    wait_secs = deadline - time.monotonic() if deadline else _COMMAND_SECS
    if deadline and _is_left_out(in_project(context)):
        return Result()  # what this machine's own settings leave out does not leave it
    # Only the other end knows for sure what a pause covers, so none of that waits here in words.
    if deadline and command.ordered and not ledger.may_be_paused(home, str(arguments.get("session_id"))):
        relay.queue(call, wait_secs)
        return Result()
    return as_result(command, relay.call(call, wait_secs, after_queue=not deadline))


def _is_left_out(context: Context) -> bool:
    return is_excluded(context, callers_place(context)) or context.access.leaves_out(context.key)


def _with_local_checks(context: Context, link: Link, command: Command) -> Result:
    try:
        result, findings = _there(context, command, {}), []
    except EngineError as error:
        result, findings = Result(), [Finding("link", "warning", str(error))]
    turns = _turns_in(queued_calls(context.settings.home))
    state = f"the memory is on {link.host}; {counted(turns, 'turn')} waiting"
    findings = [Finding("link", "note" if turns else "ok", state), *findings]
    findings += [*spool_checks(context), *hook_checks(context), *event_checks(context)]
    result.details[:0] = [str(finding) for finding in findings if finding.level != "failure"]
    result.issues += [str(finding) for finding in findings if finding.level == "failure"]
    getattr(result, "findings", []).extend(findings)
    return result


def _turns_in(files: list[Path]) -> int:
    """A turn is queued in parts, of which more than one may hold its prompt."""
    messages: list[dict[str, Any]] = []
    for file in files:
        with suppress(OSError, ValueError):  # it has just been delivered
            messages += json.loads(file.read_bytes())["params"].get("messages") or []
    prompts = {each.get("idempotencyKey") or str(each) for each in messages if each.get("role") == "user"}
    return len(prompts) or min(len(files), 1)


def merge_home_there(context: Context, link: Link, *, dry_run: bool = False) -> Result:
    with scratch_in(context.settings.home) as folder:
        write_bundle(context.notes, context.agent, context.settings, folder / "bundle.zip")
        return merge_there(link, folder / "bundle.zip", dry_run=dry_run)


def _import(context: Context, link: Link, path: Path, dry_run: bool = False) -> Result:
    """Reads and redacts past chats here, into a home of their own, and has that merged there."""
    if is_bundle(path):
        return merge_there(link, path, dry_run=dry_run)
    settings = context.settings
    environ = {**settings.environ, "MOON_CONFIG_PATH": str(settings.config_path)}
    with scratch_in(settings.home) as folder:
        ledger.append(folder, ledger.read(settings.home))  # what was said during a pause stays out
        with Engine(folder, workspace=folder, agent=context.agent, environ=environ) as scratch:
            read: HistoryImported = scratch.import_(path)
            merged = merge_home_there(scratch.context, link, dry_run=dry_run)
    new = getattr(merged, "recorded", 0)
    read.ref, read.recorded, read.duplicates = None, new, read.duplicates + read.recorded - new
    read.details = [line for line in read.details if line.startswith("Left out")]
    read.add(merged)
    return read
