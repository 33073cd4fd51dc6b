"""Is the engine wired into OpenClaw, and does OpenClaw use it? A home without it hears nothing of it."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from engine.common.host_config import HostConfig
from engine.common.report import REPAIR, Finding, Level
from engine.context import Context
from engine.errors import EngineError
from engine.imports.openclaw import NEWEST_SCHEMA, answered_since, schema_of
from engine.setup.openclaw import wiring
from engine.setup.openclaw.program import PLUGIN_ID, OpenClaw, require_node
from engine.setup.openclaw.wiring import ENTRY, SLOTS, Receipt, engine_command, our_plugin
from engine.setup.programs import run, version_in
from engine.version import VERSION

NEWEST_TESTED = "2026.9.6"
_COMMIT_GRACE_MS = 60_000  # a turn this recent may still be on its way to us
_STOCK_TOOLS = ("memory_search", "memory_get")  # the host's `group:memory`


def wiring_checks(context: Context) -> Iterator[Finding]:
    """Judged from OpenClaw's files alone."""
    settings, host = context.settings, context.host_config
    plugin = our_plugin(host, settings.home)
    if not plugin and not Receipt.load(settings.home).wired:
        return
    if host.problem:
        yield Finding("host", "failure", host.problem, "openclaw doctor --fix")
    elif not plugin:
        message = f"the plugin is gone from {host.state_dir}, or serves another home"
        yield Finding("host", "failure", message, REPAIR)
    else:
        if plugin.is_current:
            yield Finding("plugin", "ok", f"{VERSION} in {plugin.folder}")
        else:
            message = f"version {plugin.version} in {plugin.folder} differs from this engine's"
            yield Finding("plugin", "warning" if plugin.version == VERSION else "failure", message, REPAIR)
        faults = [Finding("host", level, fault, REPAIR) for level, fault in _faults(host, settings.env)]
        yield from faults or [Finding("host", "ok", "the plugin is enabled and is the context engine")]


def _faults(host: HostConfig, env: Mapping[str, str]) -> Iterator[tuple[Level, str]]:
    allowed, program = host.get("plugins", "allow"), engine_command(host)[0]
    if host.get("plugins", "enabled") is False or host.get(*ENTRY, "enabled") is False:
        yield "failure", "OpenClaw bypasses the plugin: it is disabled"
    elif PLUGIN_ID in (host.get("plugins", "deny") or []) or (allowed and PLUGIN_ID not in allowed):
        yield "failure", "OpenClaw bypasses the plugin: plugins.allow or plugins.deny shuts it out"
    elif (engine := host.get(*SLOTS[0])) != PLUGIN_ID:
        yield "failure", f"OpenClaw bypasses the plugin: the context engine is {engine or 'legacy'}"
    if not shutil.which(program, path=env.get("PATH")):
        yield "failure", f"the plugin cannot start the engine: there is no {program}"
    if host.get(*wiring.STOCK_MEMORY) is not False or host.get(*SLOTS[1]) != PLUGIN_ID:
        yield "warning", "another memory plugin is on, and may rewrite MEMORY.md"
    if wiring.has_predecessor(host):
        yield "warning", f"the plugin {wiring.PREDECESSOR} is on, and does the same work twice"
    if host.get(*wiring.CONVERSATION_ACCESS) is not True:
        yield "warning", "the plugin's hooks are blocked, so CLI backends get no packet"
    if len(host.agents) > 1 and host.get(*wiring.AGENT_MODELS) is not True:
        yield "warning", "the plugin may not use each agent's own model, so summaries are made without one"


def bypass_checks(context: Context) -> Iterator[Finding]:
    """The host falls back to its own engine without a word; its transcripts show when it did."""
    host, home = context.host_config, context.settings.home
    if not our_plugin(host, home) or any(home.glob("spool/*.json")):
        return
    [(since,)] = context.store.query("status/last_delivery")
    until = context.store.now() - _COMMIT_GRACE_MS
    try:
        if (schema := max(schema_of(host.agent_dir(agent)) for agent in host.agents)) > NEWEST_SCHEMA:
            message = f"OpenClaw's history has schema {schema}, newer than any tested ({NEWEST_SCHEMA})"
            yield Finding("host version", "note", message, "engine update")
        missed = sum(answered_since(host.agent_dir(agent), since, until) for agent in host.agents)
    except EngineError as error:
        yield Finding("turns", "note", str(error))
        return
    if missed:
        message = f"OpenClaw has bypassed the plugin: turns answered since the last recorded one: {missed}"
        yield Finding("turns", "failure", message, f"{REPAIR} && openclaw gateway restart")
    else:
        yield Finding("turns", "ok", "OpenClaw holds no newer turn than ours")


def live_checks(context: Context) -> Iterator[Finding]:
    """Stops at a Node or a host that is too old: every later check would fail for that one reason."""
    env, host = context.settings.env, context.host_config
    if not (plugin := our_plugin(host, context.settings.home)):
        if host.exists:
            yield _trying("node", lambda: require_node(env), level="note")
        return
    yield from _tool_checks(host)
    yield from _privacy_advice(host)
    yield (node := _trying("node", lambda: require_node(env)))
    if node.level != "ok":
        return
    yield (version := _trying("host version", lambda: _host_version(env), "openclaw update"))
    if version.level != "ok":
        return
    if version_in(version.message) > version_in(NEWEST_TESTED):
        message = f"{version.message} is newer than any that this version was tested with ({NEWEST_TESTED})"
        yield Finding("host version", "note", message, "engine update")
    openclaw, afresh = OpenClaw.find(env), f"{REPAIR} --force"
    # The installed plugin drives the configured engine, in a temporary home of its own.
    selftest = ["node", str(plugin.folder / "selftest.js"), json.dumps({"command": engine_command(host)})]
    yield _trying("configuration", openclaw.validate, "openclaw doctor --fix", "valid")
    yield _trying("loading", openclaw.check_plugin_loads, afresh, "OpenClaw loads the context engine")
    yield _trying("smoke test", lambda: run(selftest, env), afresh, "a turn was recorded and recalled")
    if ((package := Path(openclaw.program).resolve().parent) / "package.json").is_file():
        probe = ["node", str(plugin.folder / "check-host.js"), str(package)]
        passed = "OpenClaw lets the plugin read and write its transcripts"
        yield _trying("backfill", lambda: run(probe, env), "engine update", passed, level="warning")
    else:
        yield Finding("backfill", "note", "not checked: `openclaw` is a wrapper that hides its package")


def _trying(
    name: str, act: Callable[[], object], fix: str | None = None, passed: str = "", level: Level = "failure"
) -> Finding:
    try:
        answer = act()
    except EngineError as error:
        return Finding(name, level, str(error), fix)
    return Finding(name, "ok", passed or str(answer))


def _host_version(env: Mapping[str, str]) -> str:
    version, oldest = OpenClaw.find(env).run("--version"), wiring.oldest_host()
    if () < version_in(version) < version_in(oldest):
        raise EngineError(f"{version} is too old; the plugin needs OpenClaw {oldest} or later")
    return version


def _privacy_advice(host: HostConfig) -> Iterator[Finding]:
    if host.get("channels") and host.get("session", "dmScope") in (None, "main"):
        message = "all direct messages share one session, whose history OpenClaw replays to any sender"
        yield Finding("privacy", "note", message, "openclaw config set session.dmScope per-channel-peer")
    if host.get("channels") and not host.names_owner:
        message = "OpenClaw names no owner, so you cannot be told from a guest"
        fix = "openclaw config set commands.ownerAllowFrom '[\"<channel>:<your id>\"]'"
        yield Finding("privacy", "note", message, fix)


def _tool_checks(host: HostConfig) -> Iterator[Finding]:
    """A profile hides tools in passing. A deny list names them, which is a choice and earns only a note."""
    for agent in filter(host.remembers, host.agents):
        for cause, tools in hidden_tools(host, agent).items():
            message = f"{cause} hides {', '.join(tools)} from the agent {agent}"
            if cause.endswith(".deny"):
                yield Finding("tools", "note", message)
            else:
                remedy = "that list" if cause.endswith(".allow") else "`alsoAllow` beside the profile"
                yield Finding("tools", "warning", f'{message}; add "{PLUGIN_ID}" to {remedy}')


def hidden_tools(host: HostConfig, agent: str) -> dict[str, list[str]]:
    """The hidden tools, under the setting that hides them. Rules by provider or sender are not read."""
    common, own = host.get("tools") or {}, host.agent_entry(agent).get("tools") or {}
    policies = {"tools": common, f"agents.entries.{agent}.tools": own}
    hidden: dict[str, list[str]] = {}
    for tool, metadata in wiring.manifest()["toolMetadata"].items():
        if cause := _hidden_by(policies, tool, metadata["profiles"]):
            hidden.setdefault(cause, []).append(tool)
    return hidden


def _hidden_by(policies: Mapping[str, Any], tool: str, its_profiles: list[str]) -> str | None:
    chosen = reduce(or_, policies.values(), dict[str, Any](profile="full"))  # the agent's own come last
    if chosen["profile"] not in ("full", *its_profiles) and not _lists(chosen.get("alsoAllow"), tool):
        return f"the tool profile {chosen['profile']}"
    for path, policy in policies.items():
        if _lists(policy.get("deny"), tool):
            return f"{path}.deny"
        if policy.get("allow") and not _lists(policy["allow"], tool):
            return f"{path}.allow"
    return None


def _lists(patterns: list[str] | None, tool: str) -> bool:
    groups = {PLUGIN_ID, "group:plugins", *(["group:memory"] if tool in _STOCK_TOOLS else [])}
    entries = (str(pattern).strip().lower() for pattern in patterns or [])
    return any(entry in groups or fnmatchcase(tool, entry) for entry in entries)
