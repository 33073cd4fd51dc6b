from engine.clients.events import Client
from engine.clients.wiring import plan_connect
from engine.commands import DryRun
from engine.commands.import_md import import_md
from engine.context import Context
from engine.errors import InputError
from engine.host.changes import SetupChanges
from engine.host.client_files import ClientFiles
from engine.registry import command
from engine.warm.client import IS_SUPPORTED

_NEXT_STEP = {
    "claude-code": "Start a new Claude Code session, and it has your memory.",
    "codex": "Codex runs no hook until you approve it: start Codex, type /hooks, and trust these three.",
}


@command("Set-up", "connect claude-code", "connect codex --dry-run", arguments=("client",), only="cli")
def connect(context: Context, client: Client, *, dry_run: DryRun = False) -> SetupChanges:
    """Give Claude Code or Codex this memory: a packet for each prompt, recorded turns, and the tools."""
    if not IS_SUPPORTED:
        raise InputError("hooks need a Unix socket, which this system lacks; `engine mcp` works without")
    flags = ["--agent", context.agent] if context.agent != "main" else []
    flags += ["--workspace", str(context.workspace)] if context.caller.workspace else []
    if context.caller.workspace and not dry_run:
        import_md(context)  # which makes it the agent's workspace, for maintenance too
    result = SetupChanges(dry_run)
    result.follow(plan_connect(ClientFiles.of(client, context.settings.env), context.settings.home, flags))
    if not result.changes:
        result.details.append(f"{client} is already connected.")
    if not dry_run:
        result.details.append(_NEXT_STEP[client])
    return result
