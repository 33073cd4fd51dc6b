"""The checks of the home, from its file to its workspaces, and of each connected client's hooks."""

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
from engine.common.report import REPAIR, Finding
from engine.context import Context
from engine.errors import ModelUnavailable, NotFound
from engine.folders.attached import unfollowed_links
from engine.index import vectors
from engine.models.embedding.catalog import ENGLISH, chosen_model, configured_model
from engine.models.embedding.embedder import STALLED
from engine.models.embedding.model_files import ModelCache
from engine.notes.folder import Workspace, known_workspaces
from engine.notes.sync.syncing import require_present, unresolved_conflicts
from engine.settings import Settings
from engine.setup.connecting import PROGRAM, ClientFiles, approval_of, connected_clients, our_hooks
from engine.setup.home import RECEIPT, loose_paths
from engine.setup.openclaw.wiring import our_plugin
from engine.store.connection import Check, backups_in, damage
from engine.store.migrations import is_lost

_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_EMBED = "engine embed --all"


def file_check(settings: Settings, scan: Check | None) -> Finding | None:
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


def home_checks(context: Context) -> Iterator[Finding]:
    settings = context.settings
    if loose := loose_paths(settings):
        yield Finding("permissions", "warning", f"not owner-only: {', '.join(map(str, loose))}", REPAIR)
    else:
        yield Finding("permissions", "ok", "owner-only")
    for name, why in settings.retired.items():
        yield Finding("settings", "note", f"no longer needed: {name} ({why})")


def use_checks(context: Context) -> Iterator[Finding]:
    settings, host = context.settings, context.host_config
    if not (our_plugin(host, settings.home) or connected_clients(settings)):
        is_meant = (settings.home / RECEIPT).exists()  # by `install --index-only`
        fix = "engine install" if host.exists else "engine connect claude-code"
        yield Finding("install", "note" if is_meant else "failure", "no agent uses this memory yet", fix)


def search_checks(context: Context) -> Iterator[Finding]:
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
    elif any(method.endswith(STALLED) for (method,) in store.query("status/last_search_method")):
        yield Finding("search", "note", f"keywords only: for the last packet, {STALLED}")
    else:
        yield Finding("search", "ok", f"keywords and vectors from {model.model}")
    if model == ENGLISH and in_use and not configured_model(embed):
        message = "this home's model reads only English; the multilingual one recalls more, in any language"
        yield Finding("model", "note", message, "engine embed --model multilingual")
    if pending:
        yield Finding("backlog", "note", f"passages waiting for a vector: {pending}", _EMBED)


def workspace_checks(context: Context) -> Iterator[Finding]:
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
