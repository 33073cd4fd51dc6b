"""Filling a new memory from what is already there: workspaces, the host's history, an earlier system."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.common.files import write_atomically
from engine.context import Context
from engine.errors import InputError, ModelUnavailable
from engine.imports.intake import Intake
from engine.index import vectors
from engine.learn.profile.entries import update_profile
from engine.notes.folder import set_workspace_of
from engine.notes.format import layout
from engine.notes.sync.scan import scan
from engine.notes.sync.syncing import sync
from engine.settings import Settings
from engine.setup.plan import SetupStep, set_file
from engine.store.database import read_state, write_state

_TRANSCRIPTS = "raw"  # an earlier system's folder of them
_SETTINGS_FILES = ("moon.toml", ".env", "auth/openai-codex.json")
# These name places in the old home, and would keep us writing there.
_OLD_PATHS = re.compile(rb"^(?=(?:export )?MOON_(?:HOME|CONFIG_PATH|LOGS_DIR) ?=)", re.MULTILINE)
_ADOPTED = "adopted_files"
_MOST_SKIPS_LISTED = 20
_PROFILE_SECS = 5  # maintenance reads the rest


@dataclass
class FirstImport:
    workspaces: list[Path] = field(default_factory=list)
    copied: list[Path] = field(default_factory=list)
    messages: int = 0
    pending: int = 0  # passages that wait for a vector
    keywords_only: str | None = None  # why there is no model, if there is none
    skipped: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        if self.copied:
            yield f"copied Markdown files into the workspace: {len(self.copied)}"
        yield from (f"imported the workspace {workspace}" for workspace in self.workspaces)
        yield f"imported past messages: {self.messages:,}"
        yield from (f"skipped {reason}" for reason in self.skipped[:_MOST_SKIPS_LISTED])
        if self.keywords_only:
            yield f"search uses keywords only: {self.keywords_only}"
        elif self.pending:
            yield f"{self.pending:,} vectors follow once the gateway or watcher runs, or `engine embed --all`"


def import_plan(context: Context, source: Path | None) -> Iterator[str]:
    """What `import_everything` would read. It does not open the database."""
    host = context.host_config
    yield from (f"the Markdown and transcripts in {folder}" for folder in _earlier_homes(context, source))
    for agent in _agents(context):
        workspace = context.runtime.named_workspace(agent, context.caller.workspace)
        yield f"the workspace of {agent}" + (f", {workspace}" if workspace else "")
        if host.agent_dir(agent).is_dir():
            yield f"the conversations in {host.agent_dir(agent)}"


def import_everything(context: Context, source: Path | None) -> FirstImport:
    imported = FirstImport()
    homes = _earlier_homes(context, source)
    for folder in homes:
        imported.copied += _copy_markdown(context, folder)
    for agent in _agents(context):
        _import_agent(context, agent, homes if agent == context.agent else [], imported)
    try:
        context.embedder.model(download=True)
    except ModelUnavailable as error:
        imported.keywords_only = str(error)
    imported.pending = vectors.backlog(context.store).passages
    deadline = time.monotonic() + _PROFILE_SECS
    update_profile(context.store, context.embedder, lambda: time.monotonic() > deadline)
    return imported


def _agents(context: Context) -> list[str]:
    host = context.host_config
    return list(dict.fromkeys([*(host.agents if host.exists else []), context.agent]))


def _earlier_homes(context: Context, source: Path | None) -> list[Path]:
    """Our own home counts: an earlier system used the same folder."""
    folders = dict.fromkeys([context.settings.home.resolve(), *([source] if source else [])])
    return list(filter(_holds_memory, folders))


def _copy_markdown(context: Context, source: Path) -> list[Path]:
    """A file that came over before is not copied again, or lines since expired or forgotten would be back."""
    workspace, seen, copied = context.workspace, set(read_state(context.store, _ADOPTED, [])), []
    for name in sorted(scan(source).files):
        content = (source / name).read_bytes()
        fingerprint = hashlib.sha256(os.fsencode(workspace / name) + content).hexdigest()[:16]
        places = [workspace / path for path in (name, _beside(name, source.name), _beside(name, fingerprint))]
        target = next((path for path in places if not path.exists() or path.read_bytes() == content), None)
        if fingerprint not in seen and target and not target.exists():
            write_atomically(target, content)
            copied.append(target)
        seen.add(fingerprint)
    write_state(context.store, _ADOPTED, sorted(seen))
    return copied


def _import_agent(context: Context, agent: str, homes: list[Path], imported: FirstImport) -> None:
    intake = Intake(context.as_caller(agent=agent, session_key=None))
    notes = intake.context.notes
    if not notes.root.is_dir():
        imported.skipped.append(f"{notes.root}, the workspace of {agent}, which does not exist yet")
    elif notes.root not in imported.workspaces:
        imported.skipped += sync(notes).issues
        set_workspace_of(agent, notes)
        imported.workspaces.append(notes.root)
    old_files = context.host_config.sessions_dir(agent, context.agent)
    intake.take_database()  # first, because it knows best whose each session is
    for folder in [old_files, *(home / _TRANSCRIPTS for home in homes)]:
        intake.take_files(folder, old_files / "sessions.json")
    imported.messages += intake.messages
    imported.skipped += intake.skipped


def _holds_memory(folder: Path) -> bool:
    return any((folder / name).exists() for name in (*layout.ROOT_FILES, layout.FOLDER, _TRANSCRIPTS))


def plan_settings(source: Path, home: Path) -> tuple[list[SetupStep], list[str]]:
    """Copy the settings that our home lacks. Also returns a line for each file that both have."""
    if not _holds_memory(source) and not (source / "moon.toml").exists():
        raise InputError(f"{source} has no MEMORY.md, memory/, raw/ or moon.toml: is it the right folder?")
    Settings.load(source, {})  # a bad setting is refused here, before it can break our own home
    plan, clashes = [], []
    for name in _SETTINGS_FILES:
        old, new = source / name, home / name
        if not old.is_file():
            continue
        content = _OLD_PATHS.sub(b"# ", old.read_bytes()) if name == ".env" else old.read_bytes()
        if not new.exists():
            plan += set_file(new, content, f"copy {old} to {new}")
        elif new.read_bytes() != content:
            clashes.append(f"kept {new}; copy what you need from {old} by hand")
    return plan, clashes


def with_host_variables(context: Context, source: Path) -> Context:
    """The old .env may say where OpenClaw is, which the install needs before that file has been copied."""
    settings = context.settings
    if (settings.home / ".env").exists():
        return context
    old = Settings.load(source, settings.environ).env
    hosts = {name: old[name] for name in old if name.startswith("OPENCLAW_")}
    return Context(context.runtime.with_variables(hosts), context.caller)


def _beside(name: str, label: str) -> str:
    """Where a file goes when the workspace has another of its name. A clash keeps both."""
    origin = f"from-{layout.slug(label)}"
    if name == layout.MEMORY:
        return layout.topic_file(origin)
    return f"{layout.FOLDER}/{origin}/{name.removeprefix(f'{layout.FOLDER}/')}"
