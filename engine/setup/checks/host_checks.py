"""Is the engine wired into OpenClaw, and does OpenClaw use it? Judged from its files alone."""

import shutil
from collections.abc import Iterator

from engine.common.findings import REPAIR, Finding
from engine.common.host_config import HostConfig
from engine.errors import EngineError
from engine.imports.openclaw import answered_since
from engine.settings import Settings
from engine.setup.clients.client_files import connected_clients
from engine.setup.openclaw.program import PLUGIN_ID
from engine.setup.openclaw.tool_policy import hidden_tools
from engine.setup.openclaw.wiring import (
    AGENT_MODELS,
    CONVERSATION_ACCESS,
    ENTRY,
    SLOTS,
    STOCK_MEMORY,
    InstalledPlugin,
    engine_command,
    has_bridge,
    our_plugin,
)
from engine.setup.receipt import FILE_NAME, Receipt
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
    elif clients := connected_clients(settings):
        yield Finding("clients", "ok", f"connected to {' and '.join(clients)}")
    else:
        only_indexes = (settings.home / FILE_NAME).exists()  # as `install --index-only` was asked to
        yield Finding(
            "host", "note" if only_indexes else "warning", "not installed in OpenClaw", "engine install"
        )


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


def tool_checks(host: HostConfig) -> Iterator[Finding]:
    """A profile hides tools in passing. A deny list names them, which is a choice and earns only a note."""
    for agent in filter(host.remembers, host.agents):
        for cause, tools in hidden_tools(host, agent).items():
            message = f"{cause} hides {', '.join(tools)} from the agent {agent}"
            if cause.endswith(".deny"):
                yield Finding("tools", "note", message)
            else:
                remedy = "that list" if cause.endswith(".allow") else "`alsoAllow` beside the profile"
                yield Finding("tools", "warning", f'{message}; add "{PLUGIN_ID}" to {remedy}')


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
    program = engine_command(host)[0]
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
    if len(host.agents) > 1 and host.get(*AGENT_MODELS) is not True:
        message = "the plugin may not use each agent's own model, so summaries are made without one"
        yield Finding("host", "warning", message, REPAIR)


def _why_bypassed(host: HostConfig) -> str | None:
    allowed = host.get("plugins", "allow")
    if host.get("plugins", "enabled") is False or host.get(*ENTRY, "enabled") is False:
        return "it is disabled"
    if PLUGIN_ID in (host.get("plugins", "deny") or []) or (allowed and PLUGIN_ID not in allowed):
        return "plugins.allow or plugins.deny shuts it out"
    if (engine := host.get(*SLOTS[0])) != PLUGIN_ID:
        return f"the context engine is {engine or 'legacy'}"
    return None
