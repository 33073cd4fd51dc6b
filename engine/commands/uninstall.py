from typing import Annotated

from engine.clients.wiring import plan_disconnect
from engine.commands import DryRun, Target
from engine.context import Context
from engine.host import codex
from engine.host.changes import SetupChanges
from engine.host.client_files import ClientFiles, connected_clients
from engine.host.uninstall import plan_uninstall
from engine.registry import command


@command("Set-up", "uninstall --dry-run", "uninstall --purge --remove-binary", only="cli")
def uninstall(
    context: Context,
    *,
    dry_run: DryRun = False,
    purge: Annotated[bool, "Also remove memory.db, its backups, the settings and the login."] = False,
    remove_binary: Annotated[bool, "Also uninstall this Python package."] = False,
    target: Target = "openclaw",
) -> SetupChanges:
    """Give OpenClaw its previous settings back. Memory, Markdown and settings are kept."""
    result = SetupChanges(dry_run)
    if target == "codex":
        result.details += codex.uninstall_codex_skill(context.settings.env, dry_run=dry_run)
        return result
    context.runtime.close()
    host = context.host_config.reloaded()
    for client in connected_clients(context.settings):
        result.follow(plan_disconnect(ClientFiles.of(client, context.settings.env)))
    result.follow(plan_uninstall(context.settings, host, purge=purge, remove_binary=remove_binary))
    if not result.changes:
        result.details.append("nothing is installed")
    if context.settings.database.exists() and not purge:
        result.details.append(f"kept {context.settings.database}, the settings and all Markdown")
    return result
