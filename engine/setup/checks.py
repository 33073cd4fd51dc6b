"""The checks of the home itself: its file, its permissions, its search and its workspaces."""

from collections.abc import Iterator

from engine.common.report import REPAIR, Finding
from engine.context import Context
from engine.errors import ModelUnavailable, NotFound
from engine.folders.attached import unfollowed_links
from engine.index import vectors
from engine.models.embedding.catalog import ENGLISH, chosen_model, configured_model
from engine.models.embedding.embedder import STALLED
from engine.models.embedding.model_files import ModelCache
from engine.notes.folder import Workspace
from engine.notes.sync.identity import known_workspaces
from engine.notes.sync.syncing import require_present, unresolved_conflicts
from engine.settings import Settings
from engine.setup.clients.connecting import connected_clients
from engine.setup.home import RECEIPT, loose_paths
from engine.setup.openclaw.wiring import our_plugin
from engine.store.connection import Check, backups_in, damage
from engine.store.migrations import is_lost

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
