"""The database as a whole: copying it, putting it back, and querying it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from engine.commands import DryRun
from engine.commands.registry import command
from engine.common.report import Result
from engine.context import Context
from engine.forget.erase.finishing import missed_by
from engine.notes.sync.agents import follow_agent
from engine.setup.backup.arrival import Arrival
from engine.setup.backup.bundle import Bundle, is_bundle, opened_bundle, write_bundle
from engine.setup.backup.database import back_up, backup_path, newest_backup, put_back, verified
from engine.store.shell import Rows, run_query, run_shell


@dataclass
class Backup(Result):
    path: Path
    messages: int
    bytes: int


@command("Upkeep", "backup", "backup --to ~/memory-copy.db", "backup --all --to ~/memory.zip")
def backup(
    context: Context,
    to: Annotated[Path | None, "A new file, or a folder. Default: backups/ in the home."] = None,
    *,
    all: Annotated[bool, "Make one bundle with the Markdown and settings too, for another machine."] = False,
) -> Backup:
    """Make a checked copy of memory.db. The gateway may go on writing meanwhile."""
    stamped = backup_path(context.settings.home, "manual").with_suffix(".zip" if all else ".db")
    target = Path(to or stamped).expanduser().absolute()
    if target.is_dir():
        target /= stamped.name
    if all:
        contents, files = write_bundle(context.notes, context.agent, context.settings, target)
        details = [f"wrote {target}: {contents}, {files} Markdown files; keys and logins are left out"]
    else:
        contents = back_up(context.settings.database, target)
        details = [f"wrote {target}: {contents}"]
    return Backup(target, contents.messages, contents.bytes, details=details)


@dataclass
class Restored(Backup):
    replaced: Path | None = None  # where the previous database was kept
    workspaces: list[Path] = field(default_factory=list)  # where a bundle's Markdown went


@command(
    "Upkeep", "restore", "restore ~/memory-copy.db", "restore ~/memory.zip", arguments=("backup",), only="cli"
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


@command("Upkeep", 'sql "SELECT * FROM session_list"', arguments=("query",), only="cli")
def sql(
    context: Context, query: Annotated[str | None, "One query to run. Without it, a shell opens."] = None
) -> Rows:
    """Query memory.db read-only, with sqlite-vec loaded. Try the views session_list and packet_list."""
    if query is not None:
        return run_query(context.store.path, query)
    run_shell(context.store.path)
    return Rows([], [])
