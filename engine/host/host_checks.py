"""Is the engine wired into OpenClaw, and does OpenClaw use it? Only `live_checks` starts a program."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import partial

from engine.errors import EngineError
from engine.history.openclaw import answered_since
from engine.host.findings import REPAIR, Finding
from engine.host.openclaw import PLUGIN_ID, OpenClaw
from engine.host.programs import attempt, last_words
from engine.host.receipt import Receipt
from engine.host.wiring import (
    CONVERSATION_ACCESS,
    ENTRY,
    SLOTS,
    STOCK_MEMORY,
    InstalledPlugin,
    has_bridge,
    our_plugin,
)
from engine.host_config import HostConfig
from engine.settings import Settings
from engine.version import VERSION

COMMIT_GRACE_MS = 60_000  # a turn this recent may still be on its way to us


def wiring_checks(settings: Settings, host: HostConfig) -> Iterator[Finding]:
    plugin = our_plugin(host, settings.home)
    if host.problem:
        yield Finding("host", "failure", host.problem, "openclaw doctor --fix")
    elif plugin:
        yield _version(plugin)
        yield from _settings(settings, host)
    elif Receipt.load(settings.home).wired:
        yield Finding(
            "host", "failure", f"the plugin is gone from {host.state_dir}, or serves another home", REPAIR
        )
    else:
        yield Finding("host", "note", "not installed in OpenClaw", "engine install")


def bypass_check(host: HostConfig, last_recorded_at: int, now: int) -> Finding:
    """The host falls back to its own engine without a word; its transcripts show when it did."""
    try:
        missed = sum(
            answered_since(host.agent_dir(agent), last_recorded_at, now - COMMIT_GRACE_MS)
            for agent in host.agents
        )
    except EngineError as error:
        return Finding("turns", "note", str(error))
    if missed:
        message = f"OpenClaw has bypassed the plugin: turns answered since the last recorded one: {missed}"
        return Finding("turns", "failure", message, f"{REPAIR} && openclaw gateway restart")
    return Finding("turns", "ok", "OpenClaw holds no newer turn than ours")


def privacy_advice(host: HostConfig) -> Iterator[Finding]:
    if host.get("channels") and host.get("session", "dmScope") in (None, "main"):
        message = (
            "everyone's direct messages share one session, whose history OpenClaw replays to any of them"
        )
        yield Finding("privacy", "note", message, "openclaw config set session.dmScope per-channel-peer")
    if host.get("channels") and not host.names_owner:
        message = "OpenClaw names no owner, so you cannot be told from a guest"
        fix = "openclaw config set commands.ownerAllowFrom '[\"<channel>:<your id>\"]'"
        yield Finding("privacy", "note", message, fix)


def live_checks(settings: Settings, host: HostConfig, plugin: InstalledPlugin) -> Iterator[Finding]:
    env = settings.env
    yield _trying("configuration", "valid", lambda: OpenClaw.find(env).validate(), "openclaw doctor --fix")
    loads = "OpenClaw loads the context engine"
    yield _trying("loading", loads, lambda: OpenClaw.find(env).check_plugin_loads(), f"{REPAIR} --force")
    smoke_test = partial(_smoke_test, settings, host, plugin)
    yield _trying("smoke test", "a turn was recorded and recalled", smoke_test, f"{REPAIR} --force")


def _trying(check: str, success: str, action: Callable[[], None], fix: str) -> Finding:
    try:
        action()
    except EngineError as error:
        return Finding(check, "failure", str(error), fix)
    return Finding(check, "ok", success)


def _smoke_test(settings: Settings, host: HostConfig, plugin: InstalledPlugin) -> None:
    """The installed plugin drives the configured engine, in a temporary home of its own."""
    config = {"command": _engine_command(host)}
    done = attempt(["node", plugin.folder / "selftest.js", json.dumps(config)], settings.env)
    if done.returncode != 0:
        answered = done.stdout.startswith("{")
        raise EngineError("; ".join(json.loads(done.stdout)["problems"]) if answered else last_words(done))


def _version(plugin: InstalledPlugin) -> Finding:
    if plugin.version != VERSION:
        return Finding(
            "plugin", "failure", f"the plugin is {plugin.version} but the engine is {VERSION}", REPAIR
        )
    if not plugin.is_current:
        return Finding("plugin", "warning", f"the files in {plugin.folder} differ from this engine's", REPAIR)
    return Finding("plugin", "ok", f"{VERSION} in {plugin.folder}")


def _settings(settings: Settings, host: HostConfig) -> Iterator[Finding]:
    if reason := _why_bypassed(host):
        yield Finding("host", "failure", f"OpenClaw bypasses the plugin: {reason}", REPAIR)
    else:
        yield Finding("host", "ok", "the plugin is enabled and is the context engine")
    program = _engine_command(host)[0]
    if not shutil.which(program, path=settings.env.get("PATH")):
        yield Finding("host", "failure", f"the plugin cannot start the engine: there is no {program}", REPAIR)
    if host.get(*STOCK_MEMORY) is not False or host.get(*SLOTS[1]) != PLUGIN_ID:
        yield Finding("host", "warning", "another memory plugin is on, and may rewrite MEMORY.md", REPAIR)
    if has_bridge(host):
        yield Finding("host", "warning", "the memory bridge is on, and does the same work twice", REPAIR)
    if host.get(*CONVERSATION_ACCESS) is not True:
        yield Finding(
            "host", "warning", "the plugin's hooks are blocked, so CLI backends get no packet", REPAIR
        )


def _why_bypassed(host: HostConfig) -> str | None:
    allowed = host.get("plugins", "allow")
    if host.get("plugins", "enabled") is False or host.get(*ENTRY, "enabled") is False:
        return "it is disabled"
    if PLUGIN_ID in (host.get("plugins", "deny") or []) or (allowed and PLUGIN_ID not in allowed):
        return "plugins.allow or plugins.deny shuts it out"
    if (engine := host.get(*SLOTS[0])) != PLUGIN_ID:
        return f"the context engine is {engine or 'legacy'}"
    return None


def _engine_command(host: HostConfig) -> list[str]:
    return list(host.get(*ENTRY, "config", "command") or ["engine"])
