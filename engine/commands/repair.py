from dataclasses import replace
from typing import Annotated

from engine.commands import DryRun
from engine.commands.install import Installed, install
from engine.context import Context
from engine.host.changes import SetupChanges
from engine.host.install import is_index_only, plan_fresh_database
from engine.registry import command


@command("Set-up", "repair", only="cli")
def repair(
    context: Context,
    *,
    force: Annotated[bool, "Also reinstall the plugin, and replace a damaged memory.db."] = False,
    dry_run: DryRun = False,
) -> Installed:
    """Put right what `verify` finds: wiring, permissions, and turns that were missed."""
    context.runtime.close()
    first = SetupChanges(dry_run)
    first.follow(plan_fresh_database(context.settings.database) if force else [])
    index_only = is_index_only(context.settings, context.host_config.reloaded())
    result = install(context, force=force, index_only=index_only, dry_run=dry_run)
    return replace(result, changes=first.changes + result.changes, details=first.details + result.details)
