"""The checks that start a program, which only `verify` runs."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from engine.common.findings import REPAIR, Finding, Level
from engine.common.host_config import HostConfig
from engine.errors import EngineError
from engine.setup.openclaw.node import require_node
from engine.setup.openclaw.program import OpenClaw
from engine.setup.openclaw.wiring import InstalledPlugin, engine_command, oldest_host
from engine.setup.programs import attempt, last_words, version_in


def node_check(env: Mapping[str, str], level: Level = "failure") -> Finding:
    try:
        return Finding("node", "ok", require_node(env))
    except EngineError as error:
        return Finding("node", level, str(error))


def live_checks(env: Mapping[str, str], host: HostConfig, plugin: InstalledPlugin) -> Iterator[Finding]:
    """Stops at a Node or a host that is too old: every later check would fail for that one reason."""
    yield (node := node_check(env))
    if node.level != "ok":
        return
    yield (version := _trying("host version", partial(_host_version, env), "openclaw update"))
    if version.level != "ok":
        return
    yield _trying("configuration", partial(_configuration, env), "openclaw doctor --fix")
    yield _trying("loading", partial(_loading, env), f"{REPAIR} --force")
    yield _trying("smoke test", partial(_smoke_test, env, host, plugin), f"{REPAIR} --force")
    yield _trying("backfill", partial(_backfill, env, plugin), "engine update", "warning")


def _trying(check: str, action: Callable[[], str], fix: str, level: Level = "failure") -> Finding:
    try:
        return Finding(check, "ok", action())
    except EngineError as error:
        return Finding(check, level, str(error), fix)


def _host_version(env: Mapping[str, str]) -> str:
    version = OpenClaw.find(env).version()
    if () < version_in(version) < version_in(oldest_host()):
        raise EngineError(f"{version} is too old; the plugin needs OpenClaw {oldest_host()} or later")
    return version


def _configuration(env: Mapping[str, str]) -> str:
    OpenClaw.find(env).validate()
    return "valid"


def _loading(env: Mapping[str, str]) -> str:
    OpenClaw.find(env).check_plugin_loads()
    return "OpenClaw loads the context engine"


def _smoke_test(env: Mapping[str, str], host: HostConfig, plugin: InstalledPlugin) -> str:
    """The installed plugin drives the configured engine, in a temporary home of its own."""
    _run_script(env, plugin, "selftest.js", json.dumps({"command": engine_command(host)}))
    return "a turn was recorded and recalled"


def _backfill(env: Mapping[str, str], plugin: InstalledPlugin) -> str:
    package = OpenClaw.find(env).package_folder()
    if package is None:
        return "not checked, because `openclaw` is a wrapper that does not show where its package is"
    _run_script(env, plugin, "check-host.js", str(package))
    return "OpenClaw lets the plugin read and write its transcripts"


def _run_script(env: Mapping[str, str], plugin: InstalledPlugin, name: str, argument: str) -> None:
    done = attempt(["node", plugin.folder / name, argument], env)
    if done.returncode != 0:
        answered = done.stdout.startswith("{")
        raise EngineError("; ".join(json.loads(done.stdout)["problems"]) if answered else last_words(done))
