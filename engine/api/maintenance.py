"""Commands that run the maintenance lane, which keeps memory tidy between turns."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from engine.api.base import DryRun
from engine.api.command import command
from engine.api.distillation import DistillationCommands
from engine.api.embedding import EmbeddingCommands
from engine.api.facts import FactCommands
from engine.api.review import ReviewCommands
from engine.errors import InputError
from engine.report import Result, Table
from engine.watcher.status import RunnerKind, StepOutcome, last_outcomes


@dataclass
class Watched(Result):
    steps: list[StepOutcome]

    def show(self) -> Iterable[str | Table]:
        rows = [[step.name, (step.detail or "nothing to do") if step.ok else "failed"] for step in self.steps]
        return [Table(["step", "outcome"], rows)]


@dataclass
class Daemon(Result):
    stopped: int | None  # process ids
    started: int | None = None


class MaintenanceCommands(DistillationCommands, ReviewCommands, FactCommands, EmbeddingCommands):
    @command("Maintenance", "watch --once", "watch --daemon", only="cli")
    def watch(
        self,
        *,
        once: Annotated[bool, "Run one cycle. This is the default."] = False,
        daemon: Annotated[bool, "Run cycles, in the foreground, until stopped."] = False,
        dry_run: DryRun = False,
    ) -> Watched:
        """Sync, record, expire, distil and embed. A gateway does this by itself and needs no daemon."""
        from engine.api.cycle import Cycle
        from engine.watcher.lane import Lane, attempt

        if daemon and (once or dry_run):
            raise InputError("--daemon goes with neither --once nor --dry-run")
        if daemon:
            self._watch_as_daemon()
            return Watched(last_outcomes(self.store), details=["watch.stopped=true"])
        stop = threading.Event()
        cycle = Cycle(self, stop, dry_run=dry_run)
        if dry_run:
            steps = [attempt(self.store, step) for step in cycle.steps()]
        else:
            steps = Lane(self.store, self.settings, "once", cycle.steps, stop).run_once()
        details = [f"{step.name}={step.detail or 'nothing to do'}" for step in steps if step.ok]
        return Watched(steps, details=details, issues=[f"{s.name}: {s.detail}" for s in steps if not s.ok])

    @command("Maintenance", "stop", only="cli")
    def stop(self) -> Daemon:
        """End the watcher daemon. The gateway's engine is never touched."""
        from engine.watcher.daemon import stop_daemon

        pid = stop_daemon(self.settings)
        return Daemon(pid, details=[f"Stopped the daemon (pid {pid})" if pid else "No daemon is running"])

    @command("Maintenance", "restart", only="cli")
    def restart(self) -> Daemon:
        """End the watcher daemon, if there is one, and start it again in the background."""
        from engine.watcher.daemon import require_installed, start_daemon

        require_installed()
        result = self.stop()
        workspace = ["--workspace", str(self.workspace)] if self.caller.workspace else []
        result.started = start_daemon(self.settings, ["--agent", self.agent, *workspace])
        result.details.append(f"Started the daemon (pid {result.started})")
        return result

    def maintain(self, stop: threading.Event, wake: threading.Event, kind: RunnerKind = "gateway") -> None:
        """Runs the lane until `stop` is set. Setting `wake` has new passages embedded at once."""
        from engine.api.cycle import Cycle
        from engine.watcher.lane import Lane

        cycle = Cycle(self, stop)
        Lane(self.store, self.settings, kind, cycle.steps, stop).run_until_stopped(wake, cycle.after_turn())

    def _watch_as_daemon(self) -> None:
        from engine.watcher.daemon import as_the_daemon, require_installed

        require_installed()
        stop = threading.Event()
        with as_the_daemon(self.settings, stop.set):
            self.maintain(stop, threading.Event(), "daemon")
