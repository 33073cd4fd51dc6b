from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.backup import Backup
from engine.context import Context
from engine.forget.finishing import missed_by
from engine.host.arrival import Arrival
from engine.host.backup import newest_backup, put_back, verified
from engine.host.bundle import Bundle, is_bundle, opened_bundle
from engine.registry import command
from engine.workspace.agents import follow_agent


@dataclass
class Restored(Backup):
    replaced: Path | None = None  # where the previous database was kept
    workspaces: list[Path] = field(default_factory=list)  # where a bundle's Markdown went


@command(
    "Set-up", "restore", "restore ~/memory-copy.db", "restore ~/memory.zip", arguments=("backup",), only="cli"
)
def restore(
    context: Context,
    backup: Annotated[Path | None, "A backup or a bundle. Default: the newest backup in the home."] = None,
    *,
    dry_run: DryRun = False,
) -> Restored:
    """Replace memory.db by a backup, which is checked first. What it replaces is kept."""
    source = Path(backup or newest_backup(context.settings.home)).expanduser().absolute()
    if not is_bundle(source):
        result = _restore_database(context, source, source, dry_run)
        if not dry_run and follow_agent(context.agent, context.notes, is_restored=True):
            result.details.append(f"{context.workspace} has no memory files: `engine export-md` writes them")
        return result
    with opened_bundle(source, context.settings.home) as (bundle, database):
        result = _restore_database(context, source, database, dry_run)
        if not dry_run:
            _unpack(context, bundle, Arrival(missed_by(database, context.settings.home)), result)
    return result


def _restore_database(context: Context, source: Path, database: Path, dry_run: bool) -> Restored:
    contents = verified(database, context.settings.database)
    result = Restored(source, contents.messages, contents.bytes)
    result.details.append(f"{'would restore' if dry_run else 'restored'} {source}: {contents}")
    if later := len(missed_by(database, context.settings.home)):
        result.details.append(f"forgets made since that backup, and carried out again: {later}")
    if not dry_run:
        context.runtime.close()
        result.replaced = put_back(database, context.settings.database)
    if result.replaced:
        result.details.append(f"the previous database is kept as {result.replaced}")
    return result


def _unpack(context: Context, bundle: Bundle, arrival: Arrival, result: Restored) -> None:
    arrival.write_home_files(bundle, context.settings)
    context.runtime.reload(context.settings.env)
    arrival.write_workspaces(bundle, context)
    result.workspaces = list(arrival.folders)
    result.details += [f"{folder}: {written} files written" for folder, written in arrival.folders.items()]
    left_alone = "{} differs from the bundle's, and was left alone; unzip the bundle to compare them"
    result.details += map(left_alone.format, arrival.kept)
    result.issues += map(left_alone.format, arrival.kept_memory)
