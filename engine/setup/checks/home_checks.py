"""Is the home sound, and is its upkeep being done?"""

import shlex
from collections.abc import Iterator

from engine.access import SessionKey
from engine.common.findings import REPAIR, Finding
from engine.errors import InputError, ModelUnavailable
from engine.index import vectors
from engine.maintenance.status import LaneStatus, lane_status
from engine.models.embedding.catalog import ENGLISH, ModelSpec, chosen_model, configured_model
from engine.models.embedding.model_files import ModelCache
from engine.settings import Settings
from engine.setup.backup.database import damage
from engine.setup.home import loose_paths
from engine.store.database import Store
from engine.store.pauses import paused_chats
from engine.store.snapshot import Check
from engine.version import VERSION

MAX_AGE_VARIABLE = "MOON_HEALTH_MAX_CYCLE_AGE_SECS"
DEFAULT_MAX_AGE_SECS = 600
EMBED = "engine embed --all"


def file_check(settings: Settings, check: Check) -> Finding:
    if fault := damage(settings.database, check):
        fix = "engine restore" if any(settings.home.glob("backups/**/memory-*.db")) else f"{REPAIR} --force"
        return Finding("database", "failure", f"{settings.database} is damaged ({fault})", fix)
    return Finding("database", "ok", f"{settings.database} passes SQLite's {check}")


def folder_checks(settings: Settings) -> Iterator[Finding]:
    if loose := loose_paths(settings):
        yield Finding("permissions", "warning", f"not owner-only: {', '.join(map(str, loose))}", REPAIR)
    else:
        yield Finding("permissions", "ok", "owner-only")
    if waiting := spooled(settings):
        message = f"calls waiting in the spool: {waiting}; the plugin delivers them when the gateway runs"
        yield Finding("spool", "note", message, "openclaw gateway restart")
    if settings.retired:
        yield Finding("settings", "note", f"no longer needed: {', '.join(settings.retired)}")


def spooled(settings: Settings) -> int:
    return len(list(settings.home.glob("spool/*.json")))


def search_checks(store: Store, settings: Settings) -> Iterator[Finding]:
    if settings.embed.mode == "off":
        yield Finding("search", "note", "keywords only: [embed] mode is off")
        return
    model = chosen_model(settings.embed, vectors.model_in_use(store))
    if reason := _missing_files(model, settings) or keywords_only(store):
        yield Finding("search", "note", f"keywords only: {reason}", EMBED)
    else:
        yield Finding("search", "ok", f"keywords and vectors from {model.model}")
    if model == ENGLISH and vectors.model_in_use(store) and not configured_model(settings.embed):
        message = "this home's model reads only English; the multilingual one recalls more, in any language"
        yield Finding("model", "note", message, "engine embed --model multilingual")
    if pending := vectors.backlog(store).passages:
        yield Finding("backlog", "note", f"passages waiting for a vector: {pending}", EMBED)


def _missing_files(model: ModelSpec, settings: Settings) -> str | None:
    try:
        ModelCache(settings.env).locate(model)
    except ModelUnavailable as error:
        return str(error).removesuffix("; run `engine embed`")
    return None


def keywords_only(store: Store) -> str | None:
    """Judged from what the file says, since loading the model would be slow and prove little."""
    for (method,) in store.query("status/last_search_method"):
        if method.startswith("keywords"):
            return f"for the last packet, {method.partition(': ')[2]}"
    return None if vectors.model_in_use(store) else "nothing has been embedded yet"


def pause_checks(store: Store) -> Iterator[Finding]:
    with store.reading():
        paused = [key for key in paused_chats() if not SessionKey.parse(key).is_subagent]
    for key in paused:
        yield Finding(
            "recording", "note", f"paused in {key}", f"engine resume --session-key {shlex.quote(key)}"
        )


def watcher_checks(store: Store, settings: Settings) -> Iterator[Finding]:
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
