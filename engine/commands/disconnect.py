from engine.clients.events import Client
from engine.clients.wiring import plan_disconnect
from engine.commands import DryRun
from engine.context import Context
from engine.host.changes import SetupChanges
from engine.host.client_files import ClientFiles
from engine.registry import command


@command("Set-up", "disconnect codex", arguments=("client",), only="cli")
def disconnect(context: Context, client: Client, *, dry_run: DryRun = False) -> SetupChanges:
    """Take the hooks and tools out of Claude Code or Codex again. What was recorded is kept."""
    result = SetupChanges(dry_run)
    result.follow(plan_disconnect(ClientFiles.of(client, context.settings.env)))
    if not result.changes:
        result.details.append(f"{client} is not connected.")
    elif not dry_run:
        result.details.append(
            f"{client} is disconnected from its next session on. What was recorded is kept."
        )
    return result
