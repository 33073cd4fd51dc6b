from engine.commands.stop import Daemon, stop
from engine.context import Context
from engine.registry import command
from engine.watcher.daemon import require_installed, start_daemon


@command("Maintenance", "restart", only="cli")
def restart(context: Context) -> Daemon:
    """End the watcher daemon, if there is one, and start it again in the background."""
    require_installed()
    result = stop(context)
    workspace = ["--workspace", str(context.workspace)] if context.caller.workspace else []
    result.started = start_daemon(context.settings, ["--agent", context.agent, *workspace])
    result.details.append(f"Started the daemon (pid {result.started})")
    return result
