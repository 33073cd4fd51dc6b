from dataclasses import dataclass

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.watcher.daemon import ON_DEMAND, stop_daemon


@dataclass
class Daemon(Result):
    stopped: int | None  # process ids
    started: int | None = None


@command("Maintenance", "stop", only="cli")
def stop(context: Context) -> Daemon:
    """End the watcher daemon, and an engine that a coding client started. The gateway's is never touched."""
    watcher, on_demand = stop_daemon(context.settings), stop_daemon(context.settings, ON_DEMAND)
    details = [f"Stopped the daemon (pid {watcher})"] if watcher else []
    details += [f"Stopped the coding clients' engine (pid {on_demand})"] if on_demand else []
    return Daemon(watcher or on_demand, details=details or ["No daemon is running"])
