from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.backup import Backup
from engine.context import Context
from engine.host.backup import newest_backup, put_back, verified
from engine.registry import command


@dataclass
class Restored(Backup):
    replaced: Path | None = None  # where the previous database was kept


@command("Set-up", "restore", "restore ~/memory-copy.db", arguments=("backup",), only="cli")
def restore(
    context: Context,
    backup: Annotated[Path | None, "A backup. Default: the newest in the home."] = None,
    *,
    dry_run: DryRun = False,
) -> Restored:
    """Replace memory.db by a backup, which is checked first. What it replaces is kept."""
    source = Path(backup or newest_backup(context.settings.home)).absolute()
    contents = verified(source, context.settings.database)
    result = Restored(source, contents.messages, contents.bytes)
    result.details.append(f"{'would restore' if dry_run else 'restored'} {source}: {contents}")
    if not dry_run:
        context.runtime.close()
        result.replaced = put_back(source, context.settings.database)
    if result.replaced:
        result.details.append(f"the previous database is kept as {result.replaced}")
    return result
