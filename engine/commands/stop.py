from dataclasses import dataclass

from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.watcher.daemon import stop_daemon


@dataclass
class Daemon(Result):
    stopped: int | None  # process ids
    started: int | None = None


@command("Maintenance", "stop", only="cli")
def stop(context: Context) -> Daemon:
    """End the watcher daemon. The gateway's engine is never touched."""
    pid = stop_daemon(context.settings)
    return Daemon(pid, details=[f"Stopped the daemon (pid {pid})" if pid else "No daemon is running"])
