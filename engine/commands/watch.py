import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from engine.commands import DryRun
from engine.context import Context
from engine.errors import InputError
from engine.registry import command
from engine.report import Result, Table
from engine.watcher.cycle import Cycle, run_lane
from engine.watcher.daemon import as_the_daemon, require_installed
from engine.watcher.lane import Lane, attempt
from engine.watcher.status import StepOutcome, last_outcomes


@dataclass
class Watched(Result):
    steps: list[StepOutcome]

    def show(self) -> Iterable[str | Table]:
        rows = [[step.name, (step.detail or "nothing to do") if step.ok else "failed"] for step in self.steps]
        return [Table(["step", "outcome"], rows)]


@command("Maintenance", "watch --once", "watch --daemon", only="cli")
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
