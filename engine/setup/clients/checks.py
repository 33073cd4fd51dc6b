"""Whether each connected client's hooks can run, and when one last did."""

import json
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.access import CLIENTS
from engine.clients.events import EVENTS
from engine.clients.recording import ClientSession
from engine.common.report import Finding
from engine.context import Context
from engine.setup.clients.connecting import PROGRAM, ClientFiles, approval_of, connected_clients, our_hooks

_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def hook_checks(context: Context) -> Iterator[Finding]:
    for client in connected_clients(context.settings):
        files = ClientFiles.of(client, context.settings.env)
        try:
            faults = list(_faults(files))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            faults = [(f"its settings cannot be read: {error}", f"correct {files.hooks} and {files.servers}")]
        yield from (Finding("clients", "failure", f"{CLIENTS[client]}: {why}", fix) for why, fix in faults)
        if not faults:
            yield Finding("clients", "ok", f"{client} is connected")


def event_checks(context: Context) -> Iterator[Finding]:
    for client in connected_clients(context.settings):
        with context.store.reading():
            last = ClientSession.select().filter(client=client).order_by(ClientSession.at.desc()).first()
        if not last:
            yield Finding("clients", "note", f"{CLIENTS[client]}: no event yet")
            continue
        at = context.store.time_of(last.at)
        yield Finding("clients", "note", f"{CLIENTS[client]}: last event {last.event}, {at:%Y-%m-%d %H:%M}")
        if last.problem:
            message = f"{CLIENTS[client]}: only prompts and last replies are kept, since {last.problem}"
            yield Finding("clients", "warning", message, "engine update")


def _faults(files: ClientFiles) -> Iterator[tuple[str, str]]:
    """Yields why hooks will not run, each with its fix."""
    settings, reconnect = _read(files.hooks), f"engine connect {files.client}"
    hooks = list(our_hooks(settings, files.client))
    if missing := sorted(set(EVENTS[files.client]) - {event for event, _, _ in hooks}):
        yield f"it has no hook for {', '.join(missing)}", reconnect
    for program in {shlex.split(handler["command"])[1] for _, _, handler in hooks}:
        if not shutil.which(program):
            yield f"its hooks run {program}, which is gone", reconnect
        elif subprocess.run([program, *PROGRAM[1:-1], "import engine.cli"], capture_output=True).returncode:
            yield f"its hooks run {program}, which no longer has the engine", reconnect
    if files.client == "codex":
        config = _read(files.servers)
        states = [approval_of(config, files, position) for _, position, _ in hooks]
        if False in map(config.get("features", {}).get, ("hooks", "codex_hooks")):
            yield "hooks are switched off", f"remove that from [features] in {files.servers}"
        elif not all(state.get("trusted_hash") and state.get("enabled", True) for state in states):
            yield "its hooks are not approved, or are disabled", "start Codex, type /hooks, and trust them"
        return
    managed = [Path(folder, "managed-settings.json") for folder in _MANAGED_FOLDERS]
    for path in (files.hooks, Path(".claude/settings.json"), Path(".claude/settings.local.json"), *managed):
        found = _read(path)
        for name in ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            if found.get(name) is True or "hooks" in (found.get(name) or ()):
                yield f"{name} stops its hooks", f"remove that from {path.absolute()}"


def _read(path: Path) -> Any:
    if not path.is_file():
        return {}
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
