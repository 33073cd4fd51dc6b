"""Keeping the index current, and the engine that does so."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from engine.chats.record import find_session
from engine.commands import DryRun, SessionId, SessionKeyText, Source
from engine.commands.recording import record
from engine.commands.registry import command
from engine.common.declared import Positive
from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import InputError
from engine.index import vectors
from engine.index.backlog import EmbeddingRun, embed_pending
from engine.index.collections import LIBRARY, hot_collection, threads_in
from engine.maintenance.cycle import Cycle, run_lane
from engine.maintenance.daemon import (
    ON_DEMAND,
    as_the_daemon,
    await_daemon,
    require_installed,
    start_daemon,
    stop_daemon,
)
from engine.maintenance.lane import Lane, attempt
from engine.maintenance.rebuild import rebuild as rebuild_all
from engine.maintenance.status import StepOutcome, last_outcomes
from engine.models.embedding.catalog import NAMED, configured_model
from engine.notes.sync.syncing import sync
from engine.setup.receipt import Receipt
from engine.setup.service import watcher_service
from engine.store import audit

DEFAULT_MAX_DOCS = 25


@dataclass
class Embedded(Result):
    embedded: int
    pending: int
    keywords_only: str | None = None  # why there is no model, if there is none

    def show(self) -> list[str]:
        waiting = f"; {self.pending:,} still wait" if self.pending else ""
        fallback = (
            [f"Search uses keywords only: {self.keywords_only}"] if self.keywords_only and self.ok else []
        )
        done = f"Embedded {self.embedded:,} passages" if self.embedded else "Embedded nothing"
        return [f"{done}{waiting}.", *fallback]


@command("Upkeep", "embed --all", "embed --model multilingual", "embed --name history_lib --max-docs 25")
def embed(
    context: Context,
    *,
    all: Annotated[bool, "Work off the whole backlog."] = False,
    name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
    max_docs: Annotated[Positive, "How many sessions and files to embed."] = DEFAULT_MAX_DOCS,
    watcher_trigger: Annotated[bool, "Stop after [embed] max_cycle_secs, as the watcher does."] = False,
    dry_run: DryRun = False,
    model: Annotated[
        Literal["multilingual", "english"] | None,
        "Switch this home's model, and embed everything again.",
    ] = None,
) -> Embedded:
    """Give passages their vectors, fetching the model if it is missing. It resumes where it stopped."""
    store, switch_to = context.store, NAMED[model] if model else None
    if switch_to and configured_model(context.settings.embed) not in (None, switch_to):
        raise InputError(f"[embed] in {context.settings.config_path} names another model; remove that")
    if dry_run:
        return described(EmbeddingRun(0, vectors.backlog(store).passages))
    deadline = time.monotonic() + 300
    run = embed_pending(
        store,
        context.embedder,
        lambda: watcher_trigger and time.monotonic() > deadline,
        threads=threads_in(store, context.agent, name),
        max_docs=None if all or switch_to else max_docs,
        switch_to=switch_to,
    )
    result = described(run)
    if switch_to and run.keywords_only:
        result.details.pop()  # search goes on as before
        result.issues.append(f"the model was not switched: {run.keywords_only}")
    return result


def described(run: EmbeddingRun) -> Embedded:
    details = [f"embed.embedded={run.embedded}", f"embed.pending={run.pending}"]
    if run.keywords_only:
        details.append(f"embed.skipped=search uses keywords only: {run.keywords_only}")
    return Embedded(*run, details=details)


@dataclass
class Rebuilt(Result):
    files: int  # in the caller's workspace
    passages: int
    pending: int  # passages without a vector

    def show(self) -> list[str]:
        waiting = f" {self.pending:,} wait for `engine embed --all`." if self.pending else ""
        return [
            f"Rebuilt the index: {self.passages:,} passages, from chats and {self.files:,} files.{waiting}"
        ]


@command("Upkeep", "rebuild")
def rebuild(
    context: Context,
    *,
    reset: Annotated[bool, "Also discard the vectors, for `embed` to make again."] = False,
) -> Rebuilt:
    """Derive the search index again. No age, count or history is lost, and a failure changes nothing."""
    skipped = sync(context.notes).skipped
    rebuild_all(context.store, context.settings.logs, keep_vectors=not reset)
    audit.record(context.store, context.cause("rebuild"))
    [(files, passages)] = context.store.query("rebuild/totals", workspace=context.notes.name)
    pending = vectors.backlog(context.store).passages
    details = [f"rebuild.files={files}", f"rebuild.passages={passages}", f"embed.pending={pending}"]
    return Rebuilt(files, passages, pending, details=details, issues=skipped)


@dataclass
class Projected(Result):
    session_id: str
    collection: str
    passages: int

    def show(self) -> list[str]:
        return [f"Passages of session {self.session_id} in {self.collection}: {self.passages:,}."]


@command("Upkeep", "project --source chat.jsonl --lane library", ordered=True)
def project(
    context: Context,
    source: Source = None,
    *,
    session_id: SessionId = None,
    session_key: SessionKeyText = None,
    lane: Annotated[Literal["hot", "library", "lib"], "The collection to name in the report."] = "hot",
    dry_run: DryRun = False,
) -> Projected:
    """Bring a session's passages up to date. Recording does this too, so no lane ever lags."""
    recorded = record(context, source, session_id=session_id, dry_run=dry_run) if source else None
    name = recorded.session_id if recorded else context.session(session_id).name
    with context.store.reading():
        session = find_session(context.agent, name)
        [(count,)] = context.store.query("chats/passage_count", session_id=session and session.id)
    collection = hot_collection(name) if lane == "hot" else LIBRARY
    details = [f"project.collection={collection}", f"project.passages={count}"]
    if recorded:
        return Projected(name, collection, count, details=recorded.details + details, issues=recorded.issues)
    return Projected(name, collection, count, details=details)


@dataclass
class Watched(Result):
    steps: list[StepOutcome]

    def show(self) -> Iterable[str | Table]:
        rows = [[step.name, (step.detail or "nothing to do") if step.ok else "failed"] for step in self.steps]
        return [Table(["step", "outcome"], rows)]


@command("Upkeep", "watch --once", "watch --daemon", only="cli")
def watch(
    context: Context,
    *,
    once: Annotated[bool, "Run one cycle. This is the default."] = False,
    daemon: Annotated[bool, "Run cycles, in the foreground, until stopped."] = False,
    dry_run: DryRun = False,
) -> Watched:
    """Sync, record, expire, distil and embed. A gateway does this by itself and needs no daemon."""
    if daemon and (once or dry_run):
        raise InputError("--daemon goes with neither --once nor --dry-run")
    stop = threading.Event()
    if daemon:
        require_installed()
        with as_the_daemon(context.settings, stop.set):
            run_lane(context, stop, threading.Event(), "daemon")
        return Watched(last_outcomes(context.store), details=["watch.stopped=true"])
    cycle = Cycle(context, stop, dry_run=dry_run)
    if dry_run:
        steps = [attempt(context.store, step) for step in cycle.steps()]
    else:
        steps = Lane(context.store, context.settings, "once", cycle.steps, stop).run_once()
    details = [f"{step.name}={step.detail or 'nothing to do'}" for step in steps if step.ok]
    return Watched(steps, details=details, issues=[f"{s.name}: {s.detail}" for s in steps if not s.ok])


@dataclass
class Daemon(Result):
    stopped: int | None  # process ids
    started: int | None = None


@command("Upkeep", "stop", only="cli")
def stop(context: Context) -> Daemon:
    """End the watcher daemon, and an engine that a coding client started. The gateway's is never touched."""
    watcher, on_demand = stop_daemon(context.settings), stop_daemon(context.settings, ON_DEMAND)
    details = [f"Stopped the daemon (pid {watcher})"] if watcher else []
    details += [f"Stopped the coding clients' engine (pid {on_demand})"] if on_demand else []
    return Daemon(watcher or on_demand, details=details or ["No daemon is running"])


@command("Upkeep", "restart", only="cli")
def restart(context: Context) -> Daemon:
    """End the watcher daemon, if there is one, and start it again, through its service if it has one."""
    require_installed()
    result = stop(context)
    service = watcher_service(context.settings.home, context.settings.env)
    if Receipt.load(context.settings.home).autostart and service.is_ours:
        service.start()  # a daemon started from here would be outside the manager's care
        result.started = await_daemon(context.settings)
    else:
        workspace = ["--workspace", str(context.workspace)] if context.caller.workspace else []
        result.started = start_daemon(context.settings, ["--agent", context.agent, *workspace])
    result.details.append(f"Started the daemon (pid {result.started})")
    return result
