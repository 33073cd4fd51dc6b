"""The one list of checks, which `status`, `health`, `verify`, `config` and `repair` all show.

A check judges the present state, so that its own fix clears a finding. None of them creates the database.
"""

import shlex
from collections.abc import Callable, Iterable, Iterator

from engine.access import SessionKey
from engine.common.findings import REPAIR, Finding
from engine.context import Context
from engine.errors import InputError, ModelUnavailable, NotFound, StoreError
from engine.folders.attached import unfollowed_links
from engine.index import vectors
from engine.maintenance.status import LaneStatus, lane_status
from engine.models.embedding.catalog import ENGLISH, chosen_model, configured_model
from engine.models.embedding.model_files import ModelCache
from engine.notes.folder import Workspace
from engine.notes.sync.identity import known_workspaces
from engine.notes.sync.syncing import require_present, unresolved_conflicts
from engine.settings import Settings
from engine.setup.clients.client_files import connected_clients
from engine.setup.home import loose_paths
from engine.setup.openclaw import checks as openclaw
from engine.setup.openclaw.wiring import our_plugin
from engine.setup.receipt import FILE_NAME
from engine.store.backups import damage
from engine.store.connection import Check, backups_in
from engine.store.migrations import is_lost
from engine.store.pauses import paused_chats
from engine.version import VERSION

_EMBED = "engine embed --all"
MAX_AGE_VARIABLE = "MOON_HEALTH_MAX_CYCLE_AGE_SECS"
DEFAULT_MAX_AGE_SECS = 600


def run_checks(context: Context, *, scan: Check | None = None, live: bool = False) -> list[Finding]:
    """`scan` also has SQLite read the whole file, and `live` adds the checks that start a program."""

    def findings(*checks: Callable[[Context], Iterable[Finding]]) -> list[Finding]:
        return [finding for check in checks for finding in check(context)]

    found = findings(openclaw.wiring_checks, _client_checks, _home_checks)
    if of_file := _file_check(context.settings, scan):
        found.append(of_file)
    if not of_file or of_file.level == "ok":
        try:
            found += findings(
                _search_checks, _watcher_checks, _pause_checks, _workspace_checks, openclaw.bypass_checks
            )
        except StoreError as error:  # its message names the fix
            found.append(Finding("database", "failure", str(error)))
    return found + (findings(openclaw.live_checks, _use_checks) if live else [])


def _file_check(settings: Settings, scan: Check | None) -> Finding | None:
    database = settings.database
    if is_lost(database):
        message = f"{database} is missing, though this home has backups"
        return Finding("database", "failure", message, "engine restore")
    if not database.exists():
        return Finding("database", "note", "none yet; the first turn or import creates it")
    if scan and (fault := damage(database, scan)):
        fix = "engine restore" if backups_in(settings.home) else f"{REPAIR} --force"
        return Finding("database", "failure", f"{database} is damaged ({fault})", fix)
    return Finding("database", "ok", f"{database} passes SQLite's {scan}") if scan else None


def _home_checks(context: Context) -> Iterator[Finding]:
    settings = context.settings
    if loose := loose_paths(settings):
        yield Finding("permissions", "warning", f"not owner-only: {', '.join(map(str, loose))}", REPAIR)
    else:
        yield Finding("permissions", "ok", "owner-only")
    if waiting := len(list(settings.home.glob("spool/*.json"))):
        yield Finding("spool", "note", f"calls that wait for an engine to start: {waiting}")
    for name, why in settings.retired.items():
        yield Finding("settings", "note", f"no longer needed: {name} ({why})")


def _client_checks(context: Context) -> Iterator[Finding]:
    if clients := connected_clients(context.settings):
        yield Finding("clients", "ok", f"connected to {' and '.join(clients)}")


def _use_checks(context: Context) -> Iterator[Finding]:
    settings, host = context.settings, context.host_config
    if not (our_plugin(host, settings.home) or connected_clients(settings)):
        is_meant = (settings.home / FILE_NAME).exists()  # by `install --index-only`
        fix = "engine install" if host.exists else "engine connect claude-code"
        yield Finding("install", "note" if is_meant else "failure", "no agent uses this memory yet", fix)


def _search_checks(context: Context) -> Iterator[Finding]:
    """Judged from the files, since loading the model would be slow and prove little."""
    store, embed = context.store, context.settings.embed
    if embed.mode == "off":
        yield Finding("search", "note", "keywords only: [embed] mode is off")
        return
    in_use = vectors.model_in_use(store)
    model = chosen_model(embed, in_use)
    [(_, pending)] = store.query("status/passages", agent=context.agent, workspace=context.notes.name)
    try:
        ModelCache(context.settings.env).locate(model)
        reason = "nothing has been embedded yet" if pending and not in_use else None
    except ModelUnavailable as error:
        reason = str(error).removesuffix("; run `engine embed`")
    if reason:
        yield Finding("search", "note", f"keywords only: {reason}", _EMBED)
    else:
        yield Finding("search", "ok", f"keywords and vectors from {model.model}")
    if model == ENGLISH and in_use and not configured_model(embed):
        message = "this home's model reads only English; the multilingual one recalls more, in any language"
        yield Finding("model", "note", message, "engine embed --model multilingual")
    if pending:
        yield Finding("backlog", "note", f"passages waiting for a vector: {pending}", _EMBED)


def _workspace_checks(context: Context) -> Iterator[Finding]:
    """Is each workspace where it was, and free of clashes?"""
    for known in (known for known in known_workspaces(context.store) if known.has_files):
        if not known.root.is_dir():
            message = "is not there; its stored files are kept, and will follow it if it has moved"
            yield Finding("workspace", "warning", f"{known.root} {message}")
            continue
        workspace = Workspace(context.store, known.root)
        try:
            require_present(workspace)
        except NotFound as error:
            yield Finding("workspace", "failure", str(error))
        for warning in [*unresolved_conflicts(workspace), *unfollowed_links(workspace)]:
            yield Finding("workspace", "warning", warning)


def _pause_checks(context: Context) -> Iterator[Finding]:
    store = context.store
    with store.reading():
        paused = [key for key in paused_chats() if not SessionKey.parse(key).is_subagent]
    for key in paused:
        yield Finding(
            "recording", "note", f"paused in {key}", f"engine resume --session-key {shlex.quote(key)}"
        )


def _watcher_checks(context: Context) -> Iterator[Finding]:
    store, settings = context.store, context.settings
    lane = lane_status(store, settings)
    yield _runner_check(lane, store.now(), _max_age_secs(settings))
    for step in lane.steps:
        if not step.ok:
            yield Finding(
                "watcher", "warning", f"its {step.name} step failed: {step.detail}", "engine watch --once"
            )


def _runner_check(lane: LaneStatus, now: int, max_age_secs: float) -> Finding:
    runner = lane.runner
    if runner and runner.kind == "daemon" and lane.crashed:
        return Finding("watcher", "failure", f"the daemon (pid {runner.pid}) died", "engine restart")
    if runner is None or not lane.running:
        return Finding(
            "watcher", "note", "not running; it runs with the gateway, or as `engine watch --daemon`"
        )
    who = f"the {runner.kind}'s (pid {runner.pid})"
    fix = "openclaw gateway restart" if runner.kind == "gateway" else "engine restart"
    age_secs = (now - runner.heartbeat_at) // 1000
    if age_secs > max_age_secs:
        return Finding("watcher", "failure", f"{who} is stale: no heartbeat for {age_secs} seconds", fix)
    if runner.version != VERSION:
        return Finding("watcher", "failure", f"{who} is version {runner.version}, not {VERSION}", fix)
    return Finding("watcher", "ok", f"{who} is running")


def _max_age_secs(settings: Settings) -> float:
    given = settings.env.get(MAX_AGE_VARIABLE, "").strip()
    if not given:
        return max(DEFAULT_MAX_AGE_SECS, 2 * settings.watcher.poll_interval_secs)
    if not given.isdecimal():
        raise InputError(f"{MAX_AGE_VARIABLE} must be a whole number of seconds, not {given!r:.60}")
    return int(given)
