from engine.commands.stop import Daemon, stop
from engine.context import Context
from engine.host.receipt import Receipt
from engine.host.service import watcher_service
from engine.registry import command
from engine.watcher.daemon import await_daemon, require_installed, start_daemon


@command("Maintenance", "restart", only="cli")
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
