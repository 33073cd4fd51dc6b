"""Keeping the index current, and the engine that does so."""

import threading
from collections.abc import Iterable
from typing import Annotated, Literal

from engine.commands.registry import DryRun, command
from engine.common.declared import Positive
from engine.common.report import Result, Table, counted
from engine.context import Context
from engine.errors import EngineError, InputError
from engine.frontends.client import IS_SUPPORTED, start_engine
from engine.frontends.server import Server
from engine.frontends.spool import deliver_spool
from engine.imports.intake import Intake
from engine.index import vectors
from engine.index.backlog import embed_pending
from engine.maintenance.cycle import Cycle
from engine.maintenance.rebuild import rebuild as rebuild_all
from engine.maintenance.resident import comes_true, dismiss, require_installed, resident
from engine.maintenance.runner import StepOutcome, last_outcomes, run_cycle
from engine.models.embedding.catalog import NAMED, configured_model
from engine.notes.sync.syncing import sync
from engine.seeds.names import threads_in
from engine.setup.autostart import watcher_service
from engine.setup.openclaw.wiring import Receipt
from engine.store import audit


class Embedded(Result):
    embedded: int
    pending: int
    keywords_only: str | None = None  # why there is no model, if there is none

    def show(self) -> Iterable[str]:
        waiting = f"; {self.pending:,} still wait" if self.pending else ""
        yield f"Embedded {counted(self.embedded, 'passage')}{waiting}."
        if self.keywords_only and self.ok:
            yield f"Search uses keywords only: {self.keywords_only}"


@command("embed", "embed --model multilingual")
def embed(
    context: Context,
    *,
    all: Annotated[bool, "Work off the whole backlog. This is the default."] = False,
    name: Annotated[str | None, "Only this collection: history_lib or history_hot_ID."] = None,
    max_docs: Annotated[Positive | None, "The most sessions and files to embed."] = None,
    dry_run: DryRun = False,
    model: Annotated[Literal["multilingual", "english"] | None, "Switch to it, and embed all again."] = None,
) -> Embedded:
    """Give passages their vectors, fetching the model if it is missing. It resumes where it stopped."""
    store, switch_to = context.store, NAMED[model] if model else None
    if switch_to and configured_model(context.settings.embed) not in (None, switch_to):
        raise InputError(f"[embed] in {context.settings.config_path} names another model; remove that")
    if dry_run:
        return Embedded(0, vectors.backlog(store).passages)
    threads, most = threads_in(store, context.agent, name), None if all or switch_to else max_docs
    run = embed_pending(
        store, context.embedder, lambda: False, threads=threads, max_docs=most, switch_to=switch_to
    )
    has_failed = switch_to and run.keywords_only
    return Embedded(*run, issues=[f"the model was not switched: {run.keywords_only}"] if has_failed else [])


class Rebuilt(Result):
    files: int  # in the caller's workspace
    passages: int
    pending: int  # passages without a vector


@command("rebuild")
def rebuild(context: Context, *, reset: Annotated[bool, "Also discard the vectors."] = False) -> Rebuilt:
    """Derive the search index again. No age, count or history is lost, and a failure changes nothing."""
    skipped = sync(context.notes).issues
    rebuild_all(context.store, keep_vectors=not reset)
    audit.record(context.store, context.cause("rebuild"))
    [(files, passages)] = context.store.query("rebuild/totals", workspace=context.notes.name)
    pending = vectors.backlog(context.store).passages
    done = f"Rebuilt the index: {passages:,} passages, from chats and {files:,} files."
    waiting = f" {pending:,} wait for `engine embed`." if pending else ""
    return Rebuilt(files, passages, pending, details=[done + waiting], issues=skipped)


@command(only="rpc", guests=True, ordered=True)
def catch_up(context: Context) -> Result:
    """Record what OpenClaw's own history holds of the caller's chat, after turns that found no engine."""
    intake = Intake(context, only=context.key)
    intake.take_database()
    return Result(issues=intake.skipped)


class Watched(Result):
    steps: list[StepOutcome]

    def show(self) -> Iterable[str | Table]:
        rows = [[it.title, (it.detail or "nothing to do") if it.ok else "failed"] for it in self.steps]
        return [Table(["step", "outcome"], rows)]


@command("watch --once", "watch --daemon", only="cli")
def watch(
    context: Context,
    *,
    once: Annotated[bool, "Run one cycle. This is the default."] = False,
    daemon: Annotated[bool, "Run cycles, in the foreground, until stopped."] = False,
    dry_run: DryRun = False,
) -> Watched:
    """Sync, record, expire, distil and embed. It happens by itself while an agent uses this memory."""
    if daemon and (once or dry_run):
        raise InputError("--daemon goes with neither --once nor --dry-run")
    if daemon:
        require_installed()
        Server(context).serve_socket("daemon")
        return Watched(last_outcomes(context.store))
    if not dry_run:
        deliver_spool(context)
    steps = run_cycle(Cycle(context, threading.Event(), dry_run))
    return Watched(steps, issues=[f"{step.title}: {step.detail}" for step in steps if not step.ok])


class Daemon(Result):
    stopped: int | None  # process ids
    started: int | None = None


@command("stop", only="cli")
def stop(context: Context) -> Daemon:
    """End the daemon, or an engine that a coding client started. The gateway's is never touched."""
    if not (ended := dismiss(context.settings.home)):
        return Daemon(None, details=["No daemon is running"])
    what = "the daemon" if ended.kind == "daemon" else "the coding clients' engine"
    return Daemon(ended.pid, details=[f"Stopped {what} (pid {ended.pid})"])


@command("restart", only="cli")
def restart(context: Context) -> Daemon:
    """End the daemon, if there is one, and start it again, through its service if it has one."""
    require_installed()
    if not IS_SUPPORTED:
        raise InputError("on this system, run `engine watch --daemon` in a window of its own")
    settings, result = context.settings, stop(context)
    service, log = watcher_service(settings.home, settings.env), settings.logs / "watch.log"
    if Receipt.load(settings.home).autostart and service.is_ours:
        service.start()  # a daemon started from here would be outside the manager's care
    else:
        workspace = ["--workspace", str(context.workspace)] if context.caller.workspace else []
        start_engine(str(settings.home), "daemon", str(log), "--agent", context.agent, *workspace)

    def is_up() -> bool:
        running = resident(settings.home)
        result.started = running.pid if running and running.kind == "daemon" else None
        return bool(result.started)

    if not comes_true(is_up):
        raise EngineError(f"the daemon did not start; see {log}, or the service manager's log")
    result.details.append(f"Started the daemon (pid {result.started})")
    return result
